# A draft is submitted again while its first publication commits.  Prepare rewrites its records
# of the draft, which must not fail that commit.

setup { CALL race.dataflow(); }
setup { CALL race.draft_reset(); CALL race.stage_draft('first'); }

session first
step first_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('first'); }
step first_settle	{ SET CONSTRAINTS ALL IMMEDIATE; }
step first_commit	{ COMMIT; }
step first_conclude	{ CALL race.conclude('first'); }

session user
step user_submit
{
    BEGIN;
    CALL race.as_owner();
    INSERT INTO publications (draft_id) SELECT id FROM drafts;
}
step user_commit	{ COMMIT; }

session scene
step outcome	{ CALL race.rest(); TABLE race.orders; }
step fields_return	{ CALL race.infer_all(); CALL race.rest(); TABLE race.orders; }

# Settle finds the draft locked.
permutation first_write user_submit first_commit user_commit first_conclude outcome fields_return

# Settle's snapshot lacks the new records.
permutation first_write user_submit user_commit first_commit first_conclude outcome fields_return

# Prepare waits for Settle.
permutation first_write first_settle user_submit first_commit user_commit first_conclude outcome fields_return
