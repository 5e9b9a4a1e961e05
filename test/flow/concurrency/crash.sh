# shellcheck shell=bash
# What the crash tests share: the scenes, and a kill of the server at a chosen write.
source test/tools/assert.sh

psql --quiet --set ON_ERROR_STOP=1 --set database=crash --file test/flow/concurrency/faults.sql >/dev/null
export PGDATABASE=crash

# Everything that the rules write, as one value.
stored() {
	sql "SELECT md5(string_agg(value, '' ORDER BY value)), (SELECT count(*) FROM flowrules.events)
	     FROM race.stored"
}

# crash_at WHAT TABLE ROW_LIKE ACTION: runs the action until a rule has written such a row, kills
# the server, and checks that no trace of the transaction is left after recovery.
crash_at() {
	local before client
	before=$(stored)
	sql "CALL race.inject('$2', 'hang', '$3')"
	sql "$4" &>/dev/null &
	client=$!
	await_sql "$1 has written to $2" 1 \
		"SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
	# Without this the uncommitted rows might never reach the disk.
	sql CHECKPOINT
	server kill
	! wait "$client" || fail "not ok: $1" "  its client saw no error"
	server start
	sql 'CALL race.mend()'
	assert_equal "$1 leaves nothing behind" "$before" "$(stored)"
}

# How often each action is in the log since the event with this id.
actions_since() {
	sql "SELECT string_agg(action || ' ' || n, ', ' ORDER BY action)
	     FROM (SELECT action, count(*) AS n FROM flowrules.events WHERE id > $1 GROUP BY 1) a"
}

last_event() {
	sql 'SELECT coalesce(max(id), 0) FROM flowrules.events'
}
