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

# A new release may add rows, which moves its sequences on. A hold that ends in the ids of the
# publication that was to disable its binding has become "disabling", and lost them.
check_rows_remain() {
	local converted='/^flowrules._holds/s/,held,(.*),[0-9a-f:]{23},[0-9a-f:]{23}\)$/,disabling,\1,,)/'
	check "every stored value is still there" diff /dev/null \
		<(comm -23 <(sed -E "/^[^|]*_seq[|]/d; $converted" "$work/stored" | sort) <(run --file "$work/read.sql" | sort))
	check_host_rows
}

check_returns() {
	check "the held entries return" run --file test/scripts/upgrade/carry_on.sql
}
