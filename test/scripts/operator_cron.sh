# pg_cron runs sweep(), scheduled as docs/operations.md says.
# requires: pg_cron
# setting: shared_preload_libraries=pg_cron
# setting: cron.database_name=regress_stock
# setting: cron.use_background_workers=on

source test/tools/assert.sh
source test/scripts/docs/blocks.sh

psql --quiet --set ON_ERROR_STOP=1 --file test/flow/stock.sql --command 'CREATE EXTENSION flowrules' \
	--file test/scripts/docs/default.sql
export PGDATABASE=regress_stock
sql "SELECT story.fields_stay_away('acme'), flowrules.set_grace('', '0')"
assert_sql 'work is waiting' sweep 'SELECT item FROM flowrules.status() WHERE NOT ok'

# A job that runs at the server's start saves waiting for the clock.
sql "$(sql_blocks docs/operations.md 'cron\.schedule')"
sql "SELECT cron.alter_job(jobid, schedule => '@reboot') FROM cron.job"
server restart

await_sql 'the job succeeds' t "SELECT bool_and(status = 'succeeded') FROM cron.job_run_details"
assert_sql 'it applied the policy' lapsed "SELECT state FROM flowrules.holds WHERE field = 'total'"
assert_sql 'nothing is waiting' '' 'SELECT item FROM flowrules.status() WHERE NOT ok'
