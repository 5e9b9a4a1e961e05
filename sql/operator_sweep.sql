\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- Two sweeps at once do each thing once, and neither waits for the other.
SELECT flowrules.set_mode('', 'off', 'file_sources');
SELECT story.dataflow(t), story.reset(t), story.fields_stay_away(t, policy)
FROM (VALUES ('acme', 'backfill'), ('beta', 'abort'), ('gamma', 'disableTask')) v (t, policy);
SELECT story.file_source('acme'), flowrules.set_mode('', NULL), flowrules.set_grace('', '0');

SET statement_timeout = '2min'; -- ends a sweep that does wait
SELECT story.in_session('first', $$BEGIN;
    SELECT catalog_name || ' ' || action FROM flowrules.sweep() ORDER BY 1$$) AS first_sweep;
SELECT action AS second_sweep FROM flowrules.sweep();
SELECT story.in_session('first', 'COMMIT');
SELECT action AS third_sweep FROM flowrules.sweep();
SELECT name, action, count(*) FROM events
WHERE action IN ('lapsed', 'aborted', 'disabling', 'gated', 'failed') GROUP BY 1, 2 ORDER BY 1;

-- One spec that cannot be read, and one that is locked, do not stop the others.
SELECT story.dataflow(t), story.reset(t), story.fields_stay_away(t)
FROM unnest('{bad, busy, good}'::text[]) t;
CREATE TABLE saved AS SELECT story.live('bad/warehouse') AS spec;
UPDATE live_specs SET spec = '{"bindings": 7}' WHERE catalog_name = 'bad/warehouse';
SELECT story.in_session('first', $$BEGIN;
    SELECT catalog_name FROM live_specs WHERE catalog_name = 'busy/warehouse' FOR UPDATE$$);
SELECT catalog_name, action, detail FROM flowrules.sweep() ORDER BY 1;
SELECT story.in_session('first', 'COMMIT');

-- The next sweep takes up the locked one, and does not repeat the failure.
SELECT catalog_name, action FROM flowrules.sweep();
SELECT item, ok, value FROM flowrules.status() WHERE item IN ('due_holds', 'recent_failures');
SELECT item FROM flowrules.status() WHERE NOT ok;
BEGIN;
SELECT flowrules.release('bad/warehouse', 'no_such_field') AS none;
SELECT flowrules.release('bad/warehouse') AS released_though_unreadable;
ROLLBACK;
UPDATE live_specs SET spec = (TABLE saved) WHERE catalog_name = 'bad/warehouse';
SELECT catalog_name, action FROM flowrules.sweep();
SELECT item FROM flowrules.status() WHERE NOT ok;
