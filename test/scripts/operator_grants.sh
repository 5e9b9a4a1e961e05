# The grants in docs/operations.md are enough for a support role and for an operator, and none of
# them can be left out.

source test/tools/assert.sh
source test/scripts/docs/blocks.sh

psql --quiet --set ON_ERROR_STOP=1 --file test/flow/stock.sql --command 'CREATE EXTENSION flowrules' \
	--file test/scripts/docs/default.sql \
	--command "SELECT story.file_source('acme'), story.draft_reset('acme/orders')" \
	--file test/flow/scenes/operator_tasks.sql
export PGDATABASE=regress_stock
sql "$(sql_blocks docs/operations.md 'CREATE ROLE flowrules_support')"

support="'flowrules_support'" operator="'flowrules_operator'"
assert_sql 'support can do its tasks' '' "SELECT * FROM failures($support, $support)"
assert_sql 'so can an operator' '' "SELECT * FROM failures($support, $operator)"
assert_sql 'an operator can do its own' '' "SELECT * FROM failures($operator, $operator)"
assert_sql 'support is refused each of those' '' "
	SELECT statement FROM tasks WHERE role = $operator
	EXCEPT SELECT statement FROM failures($operator, $support) WHERE error LIKE '42501:%'"
assert_sql 'each grant is needed' t "
	CREATE TABLE given AS TABLE grants;
	SELECT coalesce(string_agg(privilege, ', ') FILTER (WHERE NOT is_needed(role, privilege)),
	                left((count(*) > 0)::text, 1)) FROM given"
assert_sql 'no public function is left without a role' '' "
	SELECT proname FROM pg_proc WHERE pronamespace = 'flowrules'::regnamespace
	AND has_function_privilege($operator, oid, 'EXECUTE') = starts_with(proname, '_')"
