# A sweep applies the policy to a hold while its field is coming back.

session scene
step not_due	{ CALL race.held(); }
step due_backfill	{ CALL race.due('backfill'); }
step due_abort	{ CALL race.due('abort'); }
step due_disable	{ CALL race.due('disableBinding'); }
step stage	{ CALL race.stage_return(); }
step stage_disabling	{ CALL race.stage('disabling', agent.load_controller('acme/warehouse')); }
step outcome	{ CALL race.rest(); TABLE race.orders; }

session sweep
step sweep_run	{ BEGIN; SELECT action, field FROM flowrules.sweep(); }
step sweep_commit	{ COMMIT; }

session return
step return_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('return'); }
step return_settle	{ SET CONSTRAINTS ALL IMMEDIATE; }
step return_commit	{ COMMIT; CALL race.conclude('return'); }

session disabling
step disabling_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('disabling'); }
step disabling_commit	{ COMMIT; CALL race.conclude('disabling'); }

# A sweep with nothing to do for the materialization does not keep it locked.
permutation not_due stage sweep_run return_write return_commit sweep_commit outcome

# The return finds the materialization locked.
permutation due_backfill stage sweep_run return_write return_commit sweep_commit outcome

# The return's snapshot lacks what the sweep did: to the hold alone, or to the model as well.
permutation due_backfill stage return_write sweep_run sweep_commit return_commit outcome
permutation due_abort stage return_write sweep_run sweep_commit return_commit outcome

# The sweep skips the materialization that the return has locked.
permutation due_abort stage return_write return_settle sweep_run return_commit sweep_commit outcome

# The field is back before the disabling is built, or just after.  The binding is disabled with its entry.
permutation due_disable sweep_run sweep_commit stage_disabling stage return_write return_settle disabling_write return_commit disabling_commit outcome
permutation due_disable sweep_run sweep_commit stage_disabling stage return_write disabling_write disabling_commit return_commit sweep_run sweep_commit outcome
