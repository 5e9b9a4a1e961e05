# pg_dump and a restore, plain and parallel, keep all that flowrules has stored. The restore
# fires no rule, and the held entries return afterwards.

source test/tools/assert.sh
source test/scripts/upgrade/common.sh

# restore plain|parallel
restore() {
	export PGDATABASE=restored
	dropdb --if-exists --force --maintenance-db=postgres restored
	createdb --maintenance-db=postgres restored
	if [[ $1 == plain ]]; then
		pg_dump seeded | run >/dev/null
	else
		rm -rf "$work/dump"
		pg_dump --format=directory --jobs=2 --file="$work/dump" seeded
		pg_restore --jobs=4 --exit-on-error --dbname=restored "$work/dump"
	fi
	echo "Restored with method $1."
	check_rows
	assert_sql 'the triggers are back' t "SELECT ok FROM flowrules.status() WHERE item = 'triggers'"
	assert_sql 'so is a grant' t 'SET ROLE stats_loader; SELECT count(*) > 0 FROM flowrules.holds'
	assert_sql 'release() is the only one of its name' 0 "SELECT flowrules.release('held/warehouse', 'none')"
	assert_sql 'and the changed connectors' 't|f' "
		SELECT flowrules.is_filesource('registry.example/source-files'),
		       flowrules.is_filesource('ghcr.io/estuary/source-sftp')"
}

seed
run --file test/scripts/upgrade/seed_newer.sql >/dev/null
remember_rows
assert_equal 'all but what the install script fills is dumped, and has a row to compare' \
	"$(sql "SELECT oid::regclass FROM pg_class
	        WHERE relnamespace = 'flowrules'::regnamespace AND relkind IN ('r', 'S')
	        AND relname <> '_shipped_connectors'" | sort)" \
	"$(cut -d'|' -f1 "$work/stored" | sort -u)"
restore parallel
restore plain
check_returns

# A pause would hide a rule that fires, so this time there is none.
variant=newer seed
sql 'SELECT flowrules.resume()'
remember_rows
restore plain
restore parallel
check_returns
exit "$status"
