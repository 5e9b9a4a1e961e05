# The long runs of test/pure. RUNS is a number of inputs, and SEED repeats a run.

.PHONY: properties fuzz

properties:
	@test/tools/packages server
	@RUNS='$(or $(RUNS),200000)' bash test/scripts/properties.sh

fuzz:
	@test/tools/packages server
	@test/tools/fuzz '$(or $(RUNS),1000000)'
