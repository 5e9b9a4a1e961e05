# shellcheck shell=bash
# The server dies inside a commit, when Settle or Keep has made its writes.  After recovery specs
# and holds are as before, and the agent's next try does the work once.  The stand-in's builds are
# unlogged, so it forgets them as a restarted agent would.
source test/flow/concurrency/crash.sh

orders='SELECT require, exclude, backfill, built, holds, wrong_builds FROM race.orders'

# How often the history says this.
times_said() {
	sql "SELECT sum(regexp_count(detail, '$1')) FROM story.history"
}

sql "CALL race.dataflow(); CALL race.draft_reset(); CALL race.stage_draft('reset')"
since=$(last_event)
crash_at 'a reset' flowrules._draft_edits % "CALL race.commit_once('reset')"
assert_sql 'its publication is still queued, and succeeds' success 'SELECT agent.run_publications()'
sql 'CALL race.rest()'
assert_sql 'its entries have holds' '|{tax_id}|1|t|total held, tax_id kept|0' "$orders"
assert_equal 'each is opened once' 'held 1, kept 1' "$(actions_since "$since")"

sql 'CALL race.stage_return()'
since=$(last_event)
crash_at 'a return' flowrules.events %returning% "CALL race.commit_once('return')"
sql "SELECT story.wake('acme/orders'); CALL race.rest()" >/dev/null
assert_sql 'the entry is back and built' \
	'{"total":{"DDL":"money"}}|{tax_id}|1|t|total restored, tax_id restored|0' "$orders"
assert_equal 'each entry returns once' 'restored 2, returning 2' "$(actions_since "$since")"
assert_equal 'the history explains the reset once' 1 "$(times_said 'is not required for now')"
assert_equal 'and the return' 1 "$(times_said 'is required as before')"

sql "CALL race.file_source(); CALL race.stage('discover', agent.load_auto_discover('acme/files'))"
since=$(last_event)
crash_at 'an auto-discover' flowrules.events %bindings_kept% "CALL race.commit_once('discover')"
assert_sql 'the next one succeeds' success "SELECT story.auto_discover('acme/files')"
sql 'CALL race.rest()'
assert_sql 'both bindings run' $'lake/|t|t|t\nlake/invoices/|t|t|t' 'TABLE race.files'
assert_equal 'they are kept once' 'bindings_kept 1, gated 1' "$(actions_since "$since")"
assert_sql 'the history explains that' 1 "SELECT count(*) FROM story.history WHERE detail LIKE '%flowrules%'"
