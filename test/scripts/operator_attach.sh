# attach() replaces a trigger that it did not make as it stands, and drops one that no rule needs.
# Until then status() names them.

source test/tools/assert.sh

sql '\i test/flow/flowrules.sql' >/dev/null
export PGDATABASE=regress_stock

triggers="SELECT pg_get_triggerdef(oid), obj_description(oid, 'pg_trigger') FROM pg_trigger ORDER BY 1"
item="SELECT ok, value, detail FROM flowrules.status() WHERE item = 'triggers'"
obsolete='CREATE TRIGGER flowrules_retired AFTER INSERT ON drafts EXECUTE FUNCTION flowrules._review()'
sql 'CREATE TRIGGER flowrules_is_not_ours BEFORE UPDATE ON drafts
     FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()'
attached=$(sql "$triggers")

sql "$obsolete; DROP TRIGGER flowrules_prepare ON publications;
     CREATE TRIGGER flowrules_prepare AFTER DELETE ON publications EXECUTE FUNCTION flowrules._prepare()"
assert_sql 'status() names both' \
	'f|2|flowrules_prepare on publications is outdated; flowrules_retired on drafts is obsolete; attach() mends that' \
	"$item"
sql 'SELECT flowrules.attach()' >/dev/null
assert_sql "attach() mends both, and leaves the host's own alone" "$attached" "$triggers"
assert_sql 'status() is content' 't|0|every trigger is attached and enabled' "$item"

sql "$obsolete; SELECT flowrules.detach()" >/dev/null
assert_sql 'detach() drops an obsolete trigger too' flowrules_is_not_ours \
	"SELECT tgname FROM pg_trigger WHERE tgname ~ '^flowrules'"
