# A sweep applies the policy to a hold while a user's edit of the materialization is being
# published.  The edit was built before the sweep, and has the entry in "held".

session scene
step due_backfill	{ CALL race.due('backfill'); }
step due_abort	{ CALL race.due('abort'); }
step due_disable	{ CALL race.due('disableBinding'); }
step stage	{ CALL race.stage_edit(); }
step state	{ TABLE race.orders; }
step agent_runs	{ CALL race.rest(); }
step fields_return	{ CALL race.infer_all(); CALL race.rest(); TABLE race.orders; }

session sweep
step sweep_run	{ BEGIN; SELECT action, field FROM flowrules.sweep(); }
step sweep_commit	{ COMMIT; }

session edit
step edit_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('edit'); }
step edit_commit	{ COMMIT; CALL race.conclude('edit'); }
step edit_retry	{ SELECT * FROM race.retry('edit'); }

# The edit waits for the sweep, which changes only the hold.
permutation due_backfill stage sweep_run edit_write sweep_commit edit_commit state fields_return

# The edit waits for the sweep, and would take back what the policy did.  It is refused.
permutation due_abort stage sweep_run edit_write sweep_commit edit_commit edit_retry state fields_return

# The sweep skips the locked materialization, and the next one does the work.
permutation due_abort stage edit_write sweep_run sweep_commit edit_commit sweep_run sweep_commit state fields_return

# So it is after a disabling.
permutation due_disable stage sweep_run edit_write sweep_commit edit_commit edit_retry agent_runs state
