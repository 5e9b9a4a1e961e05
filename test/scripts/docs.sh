# Runs the sql blocks of the README and the docs as the superuser. A text block must be what the sql
# block before it prints. Each page has a fresh host and one session, which begins with the scene
# test/scripts/docs/PAGE.sql, or else test/scripts/docs/default.sql.
# setting: cron.database_name=regress_stock
# setting: cron.use_background_workers=on

source test/tools/assert.sh
source test/scripts/docs/blocks.sh

left_out=
if [[ $(sql "SELECT 1 FROM pg_available_extensions WHERE name = 'pg_cron'") ]]; then
	sql 'ALTER SYSTEM SET shared_preload_libraries = pg_cron'
	server restart
else
	left_out='pg_cron|cron\.'
fi
output=$CLUSTER_DIR/output

# run_page PAGE: in $output, "@@ N" comes before what the block at line N prints.
run_page() {
	local name scene install=(--command 'CREATE EXTENSION flowrules')
	name=$(basename "$1" .md)
	scene=test/scripts/docs/$name.sql
	[[ -e $scene ]] || scene=test/scripts/docs/default.sql
	[[ $name != README ]] || install=()

	awk 'NR == FNR { opens[NR] = /^ *```sql *$/; next } { print opens[FNR] ? "\\echo @@ " FNR : $0 }' \
		"$1" <(sql_blocks "$1" . "$left_out") >"$CLUSTER_DIR/$name.md"
	psql --quiet --set ON_ERROR_STOP=1 --pset footer=off --file test/flow/stock.sql "${install[@]}" \
		--file "$scene" --command '\set VERBOSITY default' --file "$CLUSTER_DIR/$name.md" &>"$output" ||
		fail "not ok: $1" "$(tail "$output")"
}

# printed_by LINE: without psql's padding, and without its prefix to a message.
printed_by() {
	sed -nE "/^@@ $1$/,/^@@ /{ /^@@ /d; s/^psql:[^ ]* //; s/ +$//; /./p }" "$output"
}

# compare_page PAGE: a text block that shows only the server's messages leaves the result out.
compare_page() {
	local source start shown printed messages='^(WARNING|NOTICE|DETAIL|HINT):'
	while read -r source start; do
		shown=$(sed -nE "1,${start}d; /^ *\`{3}/q; /./p" "$1")
		printed=$(printed_by "$source")
		grep -qvE "$messages" <<<"$shown" || printed=$(grep -E "$messages" <<<"$printed" || true)
		assert_equal "$1:$start shows what is printed" $'\n'"$shown" $'\n'"$printed"
	done < <(awk '/^ *```sql *$/ { source = NR } /^ *```text *$/ { print source + 0, NR }' "$1")
}

for page in docs/*.md README.md; do
	grep -qE '^ *```(sql|text) *$' "$page" || continue
	run_page "$page"
	compare_page "$page"
	echo "ok: $page"
done

awk '{ print } /^```text/ { print " a row too many" }' README.md >"$CLUSTER_DIR/wrong.md"
assert_fails 'a wrong block is noticed' 'a row too many' compare_page "$CLUSTER_DIR/wrong.md"
