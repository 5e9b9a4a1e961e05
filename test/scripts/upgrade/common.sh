# shellcheck shell=bash
# What the checks of an update, a pg_upgrade and a restore share. They run under "cluster", from
# the project's root, and keep their files in $work.

work=${work:-$CLUSTER_DIR/upgrade}
mkdir -p "$work"
status=0

run() {
	psql --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "$@"
}

# Seeds a new database, with the host that $variant names, and points PGDATABASE at it.
seed() {
	run --dbname postgres --set database=seeded --set variant="${variant:-older}" \
		--file test/scripts/upgrade/seed.sql >/dev/null
	export PGDATABASE=seeded
}

list_holds() {
	run --command 'SELECT id, materialization, collection, kind, field, config, held_at FROM flowrules.holds' | sort
}

remember_rows() {
	list_holds >"$work/holds"
	run --file test/scripts/upgrade/stored.sql >"$work/read.sql"
	run --file "$work/read.sql" >"$work/stored"
	run --command 'SELECT story.snapshot()' >/dev/null
}

# check WHAT COMMAND...: goes on after a failure, which it leaves in $status.
# shellcheck disable=SC2034
check() {
	if "${@:2}"; then
		echo "ok      $1"
	else
		echo "FAILED  $1"
		status=1
	fi
}

# answers ROWS QUERY
answers() {
	diff - <(run --command "$2" 2>&1) <<<"$1"
}

check_host_rows() {
	check "the host's rows are unchanged" answers '' 'SELECT array_agg(c) FROM story.changes() c'
}

check_rows() {
	check "the stored rows and sequences are unchanged" diff -u "$work/stored" <(run --file "$work/read.sql")
	check_host_rows
}

# A conversion adds rows, ends the work that was pending, and brings the open holds up to date.
# Only the materializations with holds, and their drafts, may differ in the host's tables.
check_rows_remain() {
	local pending='_seq|^flowrules\._(draft_edits|behind|tasks|sweeps|holds|lifts)$'
	check "every stored value is still there" diff /dev/null \
		<(comm -23 <(awk -F'|' -v pending="$pending" '$1 !~ pending' "$work/stored" | sort) \
			<(run --file "$work/read.sql" | sort))
	check "and so is every hold" diff /dev/null <(comm -23 "$work/holds" <(list_holds))
	check "no other row of the host has changed" answers '' "
		SELECT array_agg(c) FROM story.changes() c
		WHERE c::text !~ '(held|lapsed|disabling|touched|nul|committed|lifted|drafted)/'"
}

check_returns() {
	check "the held entries return" run --file test/scripts/upgrade/carry_on.sql
}
