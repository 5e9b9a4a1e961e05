# Runs the sql blocks of the README and the docs as the superuser. A text block must be what the sql
# block before it prints. Each page has a fresh host and one session, which begins with the scene
# test/scripts/docs/PAGE.sql, or else test/scripts/docs/default.sql. Then the bindings that the pages
# show are compared with real ones, and the tenants' flowctl commands are run as SQL.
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

# The README shows one binding at three stages of a reset, and the tenants' page at the second.
psql --quiet --set ON_ERROR_STOP=1 --file test/flow/stock.sql --command 'CREATE EXTENSION flowrules_api CASCADE' \
	--file test/scripts/docs/README.sql &>"$output" || fail 'not ok: the scene' "$(tail "$output")"
export PGDATABASE=regress_stock

# assert_shown PAGE N: the Nth binding in the page's json blocks, of two lines each, is the live one.
assert_shown() {
	local shown
	shown=$(sed -nE '/^\x60{3}json/,/^\x60{3}$/{ /^[{ ]/p }' "$1" | sed -n "$(($2 * 2 - 1)),+1p")
	assert_sql "binding $2 of $1 is the live one" \
		"$(sql "SELECT :'shown'::jsonb" --set shown="$shown")" \
		"SELECT spec::jsonb #> '{bindings,0}' FROM live_specs WHERE catalog_name = 'acme/warehouse'"
}

assert_shown README.md 1
sql "SELECT story.draft_reset('acme/mongo'), story.publish()" >/dev/null
assert_shown README.md 2
assert_shown docs/tenants.md 1
sql "SELECT story.infer('acme/orders', '{total:number, tax_id}'), story.rest()" >/dev/null
assert_shown README.md 3

# Flow's API calls a function with the members of the body as named arguments.
sql "SELECT story.draft_reset('acme/mongo'), story.publish()" >/dev/null
commands=0
while read -r name body; do
	sql "SELECT story.as_user('owner@acme.example', format('SELECT count(*) FROM %I(%s)', :'name',
		string_agg(format('%I => %L', key, translate(value, '[]', '{}')), ', ')))
		FROM json_each_text(:'body')" --set name="$name" --set body="$body" >/dev/null ||
		fail "not ok: a tenant calls $name"
	commands=$((commands + 1))
done < <(sed -z 's/\\\n *//g' docs/tenants.md | sed -nE "s/^flowctl raw rpc --function (\w+) --body '(.*)'$/\1 \2/p")
assert_equal "a tenant can make each call" "$(grep -c '^flowctl raw rpc' docs/tenants.md)" "$commands"
assert_sql 'a tenant can list what is waiting' customer/iban,tax_id "SELECT story.as_user('owner@acme.example',
	'SELECT string_agg(field, '','' ORDER BY field) FROM flowrules_holds WHERE closed_at IS NULL')"
