# The long checks of how the extension uses memory.

.PHONY: sanitize memory

sanitize:
	@test/tools/packages test
	@test/tools/sanitize $(TESTS)

memory:
	@test/tools/packages server
	@ROUNDS='$(or $(ROUNDS),10000)' test/tools/cluster -c autovacuum=off bash test/scripts/memory.sh
