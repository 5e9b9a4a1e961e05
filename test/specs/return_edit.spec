# The commit that brings a held field back, against a user's edit of the materialization.

setup { CALL race.held(); }

session scene
step in_dashboard	{ CALL race.stage_edit(); CALL race.stage_return(); }
step in_git	{ CALL race.stage_edit(from_git => true); CALL race.stage_return(); }
step outcome	{ CALL race.rest(); TABLE race.orders; }

session return
step return_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('return'); }
step return_settle	{ SET CONSTRAINTS ALL IMMEDIATE; }
step return_commit	{ COMMIT; CALL race.conclude('return'); }

session edit
step edit_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('edit'); }
step edit_commit	{ COMMIT; CALL race.conclude('edit'); }
step edit_retry	{ SELECT * FROM race.retry('edit'); }

# The return waits for the edit's lock on the collection.  Its snapshot lacks the edit, so it must
# not amend the model that it sees, and leaves that to the task's next build.
permutation in_dashboard edit_write return_write edit_commit return_commit outcome
permutation in_git edit_write return_write edit_commit return_commit outcome

# The edit waits for the amendment, and was built without the entry.
permutation in_dashboard return_write return_settle edit_write return_commit edit_commit edit_retry outcome

# The edit has the materialization and waits for the collection, so a Settle that waited for the
# materialization would deadlock.
permutation in_dashboard return_write edit_write return_commit edit_commit edit_retry outcome

# The file was loaded with its entries lifted.  Built again, it would see their fields without them.
permutation in_git return_write return_commit edit_write edit_commit edit_retry outcome
