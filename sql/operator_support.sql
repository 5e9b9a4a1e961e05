\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- For one name, holds and events say what was done, when, why, by whom, and what comes next.
SELECT story.in_session('listener', 'LISTEN flowrules');
SELECT story.dataflow('acme'), story.dataflow('beta'), story.reset('acme');

SELECT e.action, e.field, e.at >= p.created_at AS since_submitted, u.email AS submitted_by,
       e.pub_id = p.pub_id AS in_its_commit, h.state AS hold, e.detail
FROM flowrules.events e
JOIN publications p ON p.id = e.publication_id
JOIN auth.users u ON u.id = p.user_id
LEFT JOIN flowrules.holds h ON h.id = e.hold_id
WHERE e.catalog_name = 'acme/warehouse' ORDER BY e.id;

SELECT field, state, due_at IS NOT NULL AS due, next_step,
       EXISTS (SELECT FROM publication_specs s WHERE s.pub_id = h.pub_id) AS in_history
FROM flowrules.holds h ORDER BY id;
SELECT story.fields_stay_away('acme');
SELECT state, due_at IS NOT NULL AS due, next_step FROM flowrules.holds WHERE field = 'total';

-- What was declined is there too, with the reason.
SELECT story.draft('beta/broken', '{"bindings": 7}', 'beta', spec_type => 'materialization'),
       story.reset('beta');
SELECT action, detail FROM flowrules.events WHERE catalog_name = 'beta/broken';
SELECT story.discard('beta'), story.reset('beta');

-- release() gives up one field or all. A released entry does not come back.
SELECT flowrules.release('beta/warehouse', 'no_such_field') AS none,
       flowrules.release('beta/warehouse', 'total') AS one;
SELECT story.fields_return('beta');
SELECT require, exclude FROM story.bindings WHERE task = 'beta/warehouse';
SELECT field, state, next_step FROM flowrules.holds WHERE materialization = 'beta/warehouse' ORDER BY id;
SELECT value AS saved_config FROM flowrules.events WHERE action = 'released';
BEGIN;
SELECT flowrules.release('acme/warehouse') AS both, flowrules.release('acme/warehouse') AS again;
ROLLBACK;

-- Every committed event was announced once, by its id alone; those rolled back were not.
SELECT story.in_session('listener', 'SELECT 1');
SELECT ARRAY(SELECT extra FROM agent.dblink_get_notify('listener') ORDER BY extra::bigint) =
       ARRAY(SELECT id::text FROM flowrules.events e ORDER BY e.id) AS all_announced;

-- A sweep prunes events past their retention, 90 days unless set, but not those of open holds.
CREATE VIEW kept_events AS
SELECT name, string_agg(concat_ws(' ', action, field), ', ') AS events FROM events GROUP BY 1 ORDER BY 1;
UPDATE flowrules.events SET at = now() - interval '89 days';
SELECT action FROM flowrules.sweep();
TABLE kept_events;
SET flowrules.event_retention = '30 days';
SELECT action FROM flowrules.sweep();
TABLE kept_events;

-- Once the holds have closed, their old events go, and the new ones stay.
SELECT story.fields_return('acme');
SELECT action FROM flowrules.sweep();
TABLE kept_events;
