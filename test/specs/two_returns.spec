# Two collections bring back their fields at once, and both amend the same materialization.

setup { CALL race.held(ARRAY['acme/orders', 'acme/refunds']); }
setup
{
    CALL race.stage_return('orders');
    CALL race.stage_return('refunds', 'acme/refunds', ARRAY['amount']);
}

session orders
step orders_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('orders'); }
step orders_settle	{ SET CONSTRAINTS ALL IMMEDIATE; }
step orders_commit	{ COMMIT; CALL race.conclude('orders'); }

session refunds
step refunds_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('refunds'); }
step refunds_commit	{ COMMIT; CALL race.conclude('refunds'); }

session touch
step touch_stage	{ CALL race.stage('touch', agent.load_touch('acme/warehouse')); }
step touch_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('touch'); }
step touch_commit	{ COMMIT; CALL race.conclude('touch'); }

session scene
step outcome	{ CALL race.rest(); TABLE race.state; }

# The second finds the materialization locked.
permutation orders_write refunds_write orders_settle refunds_commit orders_commit outcome

# The second's snapshot lacks the first's amendment.
permutation orders_write refunds_write orders_commit refunds_commit outcome

# The second waits for the build of the first's amendment.
permutation orders_write orders_commit touch_stage touch_write refunds_write touch_commit refunds_commit outcome
