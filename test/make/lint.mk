# Static checks.

.PHONY: lint format

lint:
	@test/tools/packages lint
	@test/tools/lint $(CHECKS)

format:
	@test/tools/lint --format
