# On a server that lacks the library every Save fails. After bypass() Flow works as it does by
# itself, and once the library is back no entry has been lost.

source test/tools/assert.sh

psql --quiet --set database=no_library --file test/flow/stock.sql --file test/flow/scenes/operator.sql \
	--command 'CREATE EXTENSION flowrules' >/dev/null
export PGDATABASE=no_library

sql "SELECT story.dataflow('held'), story.reset('held'), story.dataflow('later', story.materialization(
         ARRAY[story.reads('later/orders', exclude => '{tax_id}')]))" >/dev/null
sql "SELECT story.given('later/orders',
         story.put(story.live('later/orders'), '{projections}', '{\"amount\": \"/total\"}'))" >/dev/null

library=$(find "$CLUSTER_INSTALL" -name flowrules.so)
mv "$library" "$library.away"
trap 'mv "$library.away" "$library" 2>/dev/null || true' EXIT

save="SELECT story.draft_live('held/warehouse', 'held'); SELECT status FROM story.publish('held')"
sql 'SELECT flowrules.pause()' >/dev/null
assert_equal 'a Save fails, even in a pause' 1 "$(sql "$save" 2>&1 | grep -c 'ERROR.*could not access file' || true)"

sql 'SELECT flowrules.resume(); SELECT flowrules.bypass()' >/dev/null
assert_equal 'it passes after bypass()' success "$(sql "$save" | tail -n 1)"
assert_sql 'so does a reset' success "SELECT story.reset('later')"
assert_sql 'and the agent deletes what it would' '0|f' "
	SELECT (SELECT count(*) FROM story.bindings WHERE exclude = '{tax_id}'),
	       story.live('later/orders')::text ~ 'amount'"

mv "$library.away" "$library"
sql 'SELECT flowrules.attach()' >/dev/null
assert_sql 'bypass() has also paused' f "SELECT ok FROM flowrules.status() WHERE item = 'pause'"
sql 'SELECT flowrules.resume(); SELECT count(*) FROM flowrules.sweep()' >/dev/null
sql "SELECT story.fields_return('held'), story.fields_return('later')" >/dev/null
assert_sql 'every entry is in force again' 'held/warehouse|t|f|t
later/warehouse|f|f|t' "
	SELECT task, coalesce(config = '{\"total\":{\"DDL\":  \"money\"}}', false), 'tax_id' = ANY (selected),
	       CASE task WHEN 'held/warehouse' THEN 'total' ELSE 'amount' END = ANY (selected)
	FROM story.running ORDER BY task"
assert_sql 'and all is well' '' 'SELECT item FROM flowrules.status() WHERE NOT ok'
