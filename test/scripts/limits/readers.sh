# shellcheck shell=bash
# Takes one tenant's collection through a reset and a return, under another tenant's extreme reader.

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
