# shellcheck shell=bash
# Restarts the server under caps on each process's memory and processor time, and makes a host with
# the models of extremes.sql. Quadratic work on them passes the second cap, however idle the machine.
#
# Usage: source capped.sh SECONDS, which must be several times what any one session needs.

source test/tools/assert.sh

ulimit -v $((2048 * 1024)) -t "$1"
server restart

export PGDATABASE=limits
psql --quiet --dbname=postgres --set ON_ERROR_STOP=1 --set database=$PGDATABASE \
	--file test/flow/flowrules.sql --file test/scripts/limits/extremes.sql >/dev/null
export PGOPTIONS='-c statement_timeout=120s'
