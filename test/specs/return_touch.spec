# The commit that brings a held field back, against a touch that was built before it.  A touch
# writes its model back, and that model has the entry in "held".

setup { CALL race.held(); }

session scene
step disable_binding
{
    SELECT (story.publish()).status
    FROM story.edit('acme/warehouse', ARRAY['bindings', '0', 'disable'], 'true');
}
step stage	{ CALL race.stage('touch', agent.load_touch('acme/warehouse')); CALL race.stage_return(); }
step outcome	{ CALL race.rest(); TABLE race.orders; }

session return
step return_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('return'); }
step return_settle	{ SET CONSTRAINTS ALL IMMEDIATE; }
step return_commit	{ COMMIT; CALL race.conclude('return'); }

session touch
step touch_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('touch'); }
step touch_commit	{ COMMIT; CALL race.conclude('touch'); }
step touch_retry	{ SELECT * FROM race.retry('touch'); }

# The return waits for the touch, with a snapshot from before it.  It puts the task off, whose next
# build catches up.
permutation stage touch_write return_write touch_commit return_commit outcome

# The touch waits for the amendment.
permutation stage return_write return_settle touch_write return_commit touch_commit touch_retry outcome

# Each has the row that the other needs.
permutation stage return_write touch_write return_commit touch_commit touch_retry outcome

# A disabled binding reads no collection, so no check of the agent's stops the touch.  Its
# entries are under "fields" all along.
permutation disable_binding stage return_write return_commit touch_write touch_commit outcome
permutation disable_binding stage return_write return_settle touch_write return_commit touch_commit outcome
