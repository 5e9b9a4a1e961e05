# shellcheck shell=bash
# Users, controllers and sweeps work on one dataflow at once, in sessions of their own.  No entry
# is lost, no wrong build is committed, and no deadlock is flowrules' doing.  The short timeout
# makes the server log every wait.  STRESS_TURNS is the number of turns of each user.
# setting: deadlock_timeout=5ms
# setting: log_lock_waits=on
source test/tools/assert.sh

psql --quiet --set ON_ERROR_STOP=1 --set database=stress --file test/flow/concurrency/stress.sql >/dev/null
export PGDATABASE=stress

workers=()
# work NAME TURNS ACTIONS
work() {
	sql "CALL race.work('$1', $2, $3)" &
	workers+=($!)
}

for user in first second; do
	work "$user" "${STRESS_TURNS:-12}" "'reset', 'test, then reset', 'edit', 'publish from git'"
done
work inference NULL "'infer'"
work controllers NULL "'touch', 'touch', 'auto-discover'"
work scheduler NULL "'sweep'"
for worker in "${workers[@]}"; do
	wait "$worker" || fail 'not ok: a worker failed'
done

psql --command 'SELECT action, outcome, count(*) FROM race.turns GROUP BY 1, 2 ORDER BY 1, 2' \
	--command 'SELECT action AS event, count(*) FROM flowrules.events GROUP BY 1 ORDER BY 1' \
	--command "SELECT count(*) AS stock_deadlocks FROM race.deadlocks('$CLUSTER_LOG') WHERE NOT ours"

assert_sql 'no deadlock involves flowrules' '' \
	"SELECT report FROM race.deadlocks('$CLUSTER_LOG') WHERE ours LIMIT 1"
assert_sql 'no worker met any other error' '' \
	"SELECT DISTINCT outcome FROM race.turns WHERE outcome LIKE 'unexpected%'"
assert_sql 'no entry was ever lost' '' 'SELECT DISTINCT lost FROM race.turns WHERE lost IS NOT NULL'

# Every field comes back.  No sweep follows, which could hide what Settle had missed.
sql "CALL race.infer_all(); SELECT story.wake(name) FROM (TABLE race.asked_for) a (name);
     CALL race.rest()" >/dev/null
assert_sql 'every entry is in its model' '' \
	'TABLE race.asked_for EXCEPT SELECT task, resource, require, exclude FROM story.bindings'
assert_sql 'and is built' '' 'SELECT * FROM race.state WHERE NOT built'
assert_sql 'every hold has closed' '' "SELECT * FROM flowrules.holds WHERE closed_at IS NULL"
assert_sql 'no build saw a field without its entry' '' 'TABLE race.wrong_builds'
assert_sql 'no build lacked the hand-written binding' '' "
	SELECT build FROM story.builds WHERE task = 'acme/files'
	GROUP BY build HAVING NOT bool_or(resource = 'lake/invoices/')"
