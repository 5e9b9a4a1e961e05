# shellcheck shell=bash
# One tenant's extreme reader neither fails nor stalls another tenant's reset, or the return that
# follows, under a cap on memory. A plain reader beside it is served as ever.

source test/limits/capped.sh

sql "SELECT story.tenant('acme'), story.tenant('other'), story.share('acme/', 'other/')" >/dev/null

# survives NAME AFTER_RESET AFTER_RETURN BINDINGS [PADDING], where BINDINGS is SQL for their text.
survives() {
	sql "CALL extreme.set_scene('$1', $4, ${5:-0}); SELECT story.draft_reset('acme/$1')" >/dev/null
	assert_sql "$1: the reset" success 'SELECT status FROM story.publish()'
	assert_sql "$1: its holds" "plain held, $2" "SELECT extreme.outcome('$1')"

	sql "SELECT story.infer('acme/$1', '{total}')" >/dev/null
	assert_sql "$1: the return" success "SELECT agent.finish(agent.load_controller('acme/$1'))"
	assert_sql "$1: its holds" "plain returning, $3" "SELECT extreme.outcome('$1')"
}

# Each requirement but "total" is of a field that does not return.
total="'\"total\":{}'"
others() {
	echo "$total || ',' || extreme.items('\"f%s\":{}', 1, $1)"
}

survives bindings '10000 held' '10000 returning' "extreme.items(extreme.reads('t%1\$s', $total), 1, 10000)"
survives built-spec '1 held' '1 returning' "extreme.reads('t', $total)" 100000000
survives nesting '1 held' '1 returning' "extreme.reads('t', '\"total\":' || extreme.nested(5000))"
survives long-field '1 held' '1 held' "extreme.reads('t', '\"' || extreme.noise(100000) || '\":{}')"
survives entries '5001 held' '5000 held, 1 returning' \
	"extreme.reads('t', $(others 5000), ',\"notes\":[' || repeat('0,', 15000000) || '0]')"
survives twins '5001 held' '5000 held, 1 returning' \
	"extreme.items(extreme.reads('t', '', ',\"disable\":true'), 1, 99999) || ',' || extreme.reads('t', $(others 5000))"

# The longest name that the host can index leaves no room in an index for its collection's.
name=$(sql "SELECT left(extreme.noise(2700), $((2684 - 12)))")
survives "$name" '1 held' '1 returning' "extreme.reads('t', $total)"

# Settle finds the fields of a collection whose own built spec has 100 MB.
sql "CALL extreme.set_scene('wide', extreme.reads('t', $total)); SELECT story.draft_reset('acme/wide')" >/dev/null
assert_sql 'wide: the reset' success 'CALL extreme.commit_padded(agent.load(story.submit()), 100000000)'
assert_sql 'wide: its holds' 'plain held, 1 held' "SELECT extreme.outcome('wide')"
assert_sql 'wide: the return' success \
	"CALL extreme.commit_padded(agent.load_controller(story.infer('acme/wide', '{total}')), 100000000)"
assert_sql 'wide: its holds' 'plain returning, 1 returning' "SELECT extreme.outcome('wide')"
assert_sql 'wide: its size' t "SELECT length(built_spec::text) > 1e8 FROM live_specs WHERE catalog_name = 'acme/wide'"

# Past a limit the reader is left to the agent.
survives long-table declined declined "extreme.reads(extreme.noise(1000000), $(others 2000))"
survives all-entries declined declined "extreme.items(extreme.reads('t%1\$s', $(others 100)), 1, 20000)"
survives too-many declined declined "extreme.items(extreme.reads('t%1\$s', $total), 0, 100000)"
survives too-large declined declined "extreme.reads('t', $total) || repeat(' ', 32 << 20)"
