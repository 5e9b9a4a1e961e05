\i test/flow/concurrency/faults.sql
-- A sweep that fails for one materialization leaves that one as it was, and goes on.

CALL race.two_due('abort');

-- 40001 and a cancel (57014) end the whole sweep, even after it has dealt with acme/lake.
SELECT * FROM race.try_faults(
    '{live_specs, flowrules._holds, flowrules.events}',
    $$SELECT agent.transact('SELECT count(*) FROM flowrules.sweep()', current_user)$$,
    faults => '{40001, cancel}', row_like => '%acme/warehouse%');

-- Any other error is logged, once however often it recurs.
CALL race.inject('flowrules._holds', 'error', '%acme/lake%');
SELECT catalog_name, action, CASE action WHEN 'failed' THEN detail END AS detail
FROM flowrules.sweep();
SELECT count(*) AS events FROM flowrules.sweep();
TABLE race.orders;

CALL race.mend();
SELECT catalog_name, action FROM flowrules.sweep();
TABLE race.orders;

-- A disabling that fails halfway leaves nothing behind.
CALL race.due('disableBinding');
SELECT * FROM race.try_faults(
    '{publication_specs, live_specs, internal.tasks, flowrules._holds}',
    $$SELECT agent.transact('SELECT count(*) FROM flowrules.sweep()', current_user)$$,
    faults => '{error}');
SELECT action FROM flowrules.sweep();
SELECT story.rest();
TABLE race.orders;
