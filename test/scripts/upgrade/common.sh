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

remember_rows() {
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

check_rows() {
	run --file "$work/read.sql" >"$work/kept" || true
	check "the stored rows and sequences are unchanged" diff -u "$work/stored" "$work/kept"
	check "the host's rows are unchanged" \
		diff /dev/null <(run --command 'SELECT * FROM story.changes()' 2>&1)
}

check_returns() {
	check "the held entries return" run --file test/scripts/upgrade/carry_on.sql
}
