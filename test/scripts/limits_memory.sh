# shellcheck shell=bash
# One draft takes at most 256 MB of a backend's memory, however it is made.

source test/tools/assert.sh

[[ -r /proc/self/status ]] || skip "there is no /proc"
psql --quiet --output /dev/null --file test/flow/flowrules.sql --file test/flow/scenes/bulk.sql \
	--command "SELECT story.tenant('acme')"
export PGDATABASE=regress_stock

# within MB WHAT STATEMENT...: runs the statements in a new backend, whose peak grows by less.
# The peak counts the shared buffers that the backend touches, so those are kept small.
# setting: shared_buffers=16MB
within() {
	local peak="SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\\s*(\\d+)')::int / 1024"
	local growth
	growth=$(sql "$peak AS before \\gset
		${*:3}
		$peak - :before") || fail "not ok: $2"
	((growth < $1)) || fail "not ok: $2 took $growth MB"
	echo "ok: $2 took $growth MB"
}

actions="SELECT string_agg(DISTINCT action, ' ') FROM flowrules.events WHERE action <> 'attached'"

sql "CALL bulk.collections('acme', 40, 2); CALL bulk.readers('acme/m', 1, 'acme', 40, 1);
	CALL bulk.draft('acme', 40); CALL bulk.nest_schemas();"
within 256 "a Test of 40 nested schemas" "CALL bulk.submit(dry_run => true);"
within 256 "its Undo" "CALL bulk.finish('buildFailed');"
assert_sql "some were declined" "declined lifted undone" "$actions"

sql "CALL bulk.empty(); CALL bulk.collections('acme', 20, 2); CALL bulk.draft('acme', 20, resets => false);
	UPDATE draft_specs SET spec = (left(spec::text, -1) || repeat(' ', 20000000) || '}')::json;"
within 64 "a draft of 20 specs of 20 MB" "CALL bulk.submit();"

# The task has a hold, so each drafted entry is compared with that.
sql "CALL bulk.empty(); CALL bulk.collections('acme', 1, 2); CALL bulk.readers('acme/m', 1, 'acme', 1, 1);
	CALL bulk.draft('acme', 1); CALL bulk.submit();"
sql "CALL bulk.commit_reset();"

# is_refused WHAT RESOURCE FIELDS ITEM: in the two objects, %1$s is 1 MB of text and %2$s is 1,000 items.
is_refused() {
	sql "SELECT story.edit('acme/m1', '{bindings,0}', format(
		'{\"source\":\"acme/c1\",\"resource\":{$2},\"fields\":{$3}}',
		repeat('t', 1000000), bulk.list('$4', 1, 1000))::json, '$1')" >/dev/null
	within 64 "$1" "DO 'BEGIN
		CALL bulk.submit(''$1'');
		RAISE ''it is not refused'';
	EXCEPTION WHEN program_limit_exceeded THEN END';"
}

# shellcheck disable=SC2016
{
	is_refused "a long table name with many held entries" \
		'"table":"%1$s","_meta":{"held":{"require":{%2$s}}}' '' '"f%s":{}'
	is_refused "a long path with many exclusions" '"table":"t","_meta":{"path":["%1$s"]}' '"exclude":[%2$s]' '"g%s"'
}

sql "CALL bulk.empty(); CALL bulk.collections('acme', 5000, 200); ANALYZE;
	CALL bulk.readers('acme/m', 1, 'acme', 5000, 2); CALL bulk.draft('acme', 5000); ANALYZE;"
within 256 "a reset of 5,000 tables of 200 fields" "CALL bulk.submit();"
within 256 "its commit" "CALL bulk.commit_reset();"
assert_sql "none was declined" "held lifted" "$actions"
