# Runs the sql blocks of the README and the docs as the superuser. Each page has a fresh host and
# one session, which begins with the scene test/scripts/docs/PAGE.sql, or else test/scripts/docs/default.sql.
# setting: cron.database_name=regress_stock
# setting: cron.use_background_workers=on

source test/tools/assert.sh
source test/scripts/docs/blocks.sh
shopt -s nullglob

left_out=
if [[ $(sql "SELECT 1 FROM pg_available_extensions WHERE name = 'pg_cron'") ]]; then
	sql 'ALTER SYSTEM SET shared_preload_libraries = pg_cron'
	server restart
else
	left_out='pg_cron|cron\.'
fi

for page in README*.md docs/*.md; do
	name=$(basename "$page" .md)
	blocks=$CLUSTER_DIR/$name.md
	sql_blocks "$page" . "$left_out" >"$blocks"
	grep -q . "$blocks" || continue

	scene=test/scripts/docs/$name.sql
	[[ -e $scene ]] || scene=test/scripts/docs/default.sql
	install=(--command 'CREATE EXTENSION flowrules')
	[[ $page != README.md ]] || install=()

	psql --quiet --set ON_ERROR_STOP=1 --output /dev/null --file test/flow/stock.sql "${install[@]}" \
		--file "$scene" --file "$blocks" || fail "not ok: $page"
	echo "ok: $page"
done
