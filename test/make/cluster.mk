# The targets that set everything up and work in a throwaway cluster.

.PHONY: test demo psql

test:
	@test/tools/packages test
	@test/tools/run-tests $(TESTS)

demo:
	@test/tools/packages server
	@test/tools/cluster psql --quiet --set ON_ERROR_STOP=1 --file test/demo/demo.sql

psql:
	@test/tools/packages server
	@test/tools/cluster
