# A dry run ends while its draft is being deleted.  The agent has the draft's old errors locked,
# which the deletion cascades to, and Undo wants the draft.  A dry run that passes inserts no
# error, so stock Flow never asks for the draft here.

setup { CALL race.dataflow(); }
setup { CALL race.draft_reset(); CALL race.stage_draft('test', dry_run => true); }
setup { INSERT INTO draft_errors VALUES (story.draft_id(), 'flow://publication', 'from before'); }

session agent
step clear_errors	{ BEGIN; DELETE FROM draft_errors; }
step report	{ SELECT agent.report(race.build('test')); }
step agent_commit	{ COMMIT; }

session user
step discard	{ CALL race.as_owner(); DELETE FROM drafts; }

session scene
step outcome
{
    SELECT action FROM flowrules.sweep();
    SELECT count(*) AS lifts FROM flowrules._lifts;
    CALL race.rest();
    TABLE race.orders;
}

permutation clear_errors discard report agent_commit outcome
permutation clear_errors report discard agent_commit outcome
