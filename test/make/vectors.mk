# Compares the field predictor with a folder of answers from Flow's validator.

.PHONY: vectors

vectors:
	$(if $(VECTORS),,$(error name the folder: make vectors VECTORS=<folder>))
	@test/tools/packages server
	@test/tools/cluster test/tools/vectors '$(VECTORS)'
