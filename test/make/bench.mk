# The benchmark.  ROWS="commit edit" runs some of its parts.

.PHONY: bench

bench:
	@test/tools/packages server
	@test/tools/cluster -c shared_buffers=1GB -c max_wal_size=8GB -c jit=off test/bench/run $(ROWS)
