# An isolation spec cannot include files, so "make installcheck" loads the specs' database first.

.PHONY: isolation-database

ifdef PGXS
installcheck: isolation-database
endif

isolation-database:
	'$(bindir)/psql' -X --quiet --set ON_ERROR_STOP=1 --set database=$(ISOLATION_TESTDB) \
		--dbname postgres --file test/races/load.sql
