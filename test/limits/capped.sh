# shellcheck shell=bash
# Restarts the server under a cap on memory, and makes a host with the models of extremes.sql.
# The timeout only guards against a hang: quadratic work on these models would take far longer.

source test/tools/assert.sh

ulimit -v $((2048 * 1024))
server restart

export PGDATABASE=limits
psql --quiet --dbname=postgres --set ON_ERROR_STOP=1 --set database=$PGDATABASE \
	--file test/flowrules.sql --file test/limits/extremes.sql >/dev/null
export PGOPTIONS='-c statement_timeout=120s'
