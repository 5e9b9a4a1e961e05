# shellcheck shell=bash
# A built spec of 100 MB, a reader's or the collection's own, fails neither a reset nor the return,
# under a cap on memory. The host and the stand-in take about ten seconds to copy one about, so the
# cap on processor time is a loose one.

source test/scripts/limits/capped.sh 120
source test/scripts/limits/readers.sh

binding="extreme.reads('t', '\"total\":{}')"

survives built-spec '1 held' '1 returning' "$binding" 100000000

# Settle finds the fields of a collection whose own built spec has 100 MB.
sql "CALL extreme.set_scene('wide', $binding); SELECT story.draft_reset('acme/wide')" >/dev/null
assert_sql 'wide: the reset' success 'CALL extreme.commit_padded(agent.load(story.submit()), 100000000)'
assert_sql 'wide: its holds' 'plain held, 1 held' "SELECT extreme.outcome('wide')"
assert_sql 'wide: the return' success \
	"CALL extreme.commit_padded(agent.load_controller(story.infer('acme/wide', '{total}')), 100000000)"
assert_sql 'wide: its holds' 'plain returning, 1 returning' "SELECT extreme.outcome('wide')"
assert_sql 'wide: its size' t "SELECT length(built_spec::text) > 1e8 FROM live_specs WHERE catalog_name = 'acme/wide'"
