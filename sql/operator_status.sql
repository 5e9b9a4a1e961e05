\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- Each way in which status() turns false, and true again.
CREATE VIEW alarms AS SELECT item, detail FROM flowrules.status() WHERE NOT ok;
SELECT * FROM flowrules.status();

-- No scheduler has been set up.
SET flowrules.stuck_after = 0;
TABLE alarms;
RESET flowrules.stuck_after;

-- Failures pile up.
INSERT INTO flowrules.events (action, detail) VALUES ('failed', 'One.'), ('failed', 'Two.');
TABLE alarms;
INSERT INTO flowrules.events (action, detail) VALUES ('failed', 'Three.');
TABLE alarms;
DELETE FROM flowrules.events;

-- Triggers that are missing, disabled, or fire only on a replica.
DROP TRIGGER flowrules_settle ON live_specs;
ALTER TABLE publications DISABLE TRIGGER flowrules_prepare;
ALTER TABLE discovers ENABLE REPLICA TRIGGER flowrules_review;
TABLE alarms;
SELECT flowrules.attach();
TABLE alarms;

-- A migration of the host.
ALTER TABLE live_specs RENAME dependency_hash TO hash;
TABLE alarms;
ALTER TABLE live_specs RENAME hash TO dependency_hash;
TABLE alarms;

-- The system user.
UPDATE auth.users SET email = 'system@flow.example' WHERE email = 'support@estuary.dev';
TABLE alarms;
SET "flowrules.system_user" = 'system@flow.example';
TABLE alarms;
RESET "flowrules.system_user";
UPDATE auth.users SET email = 'support@estuary.dev' WHERE email = 'system@flow.example';

-- A pause, until a sweep has caught up.
SELECT story.dataflow(t), story.reset(t) FROM unnest('{acme, beta, gamma}'::text[]) t;
SELECT flowrules.pause();
SELECT story.touch('acme/warehouse');
TABLE alarms;
SELECT flowrules.resume();
TABLE alarms;
SELECT action FROM flowrules.sweep();
TABLE alarms;

-- Holds that are due. Those whose clock is merely running are no alarm.
SELECT story.fields_stay_away('beta', 'abort'), story.fields_stay_away('gamma', 'disableBinding');
TABLE alarms;
SELECT flowrules.set_grace('', '0');
TABLE alarms;
SELECT item, value FROM flowrules.status() WHERE item LIKE '%\_holds';
SELECT catalog_name, action FROM flowrules.sweep() ORDER BY 1;
TABLE alarms;

-- Entries on their way back: each awaits its controller.
SELECT story.fields_return('acme', rest => false);
SELECT materialization, state, next_step FROM flowrules.holds WHERE kind = 'require' ORDER BY 1;
TABLE alarms;

-- Five hours pass with the agent down. The holds were opened 8 hours ago.
UPDATE flowrules._holds SET held_at = held_at - interval '8 h', changed_at = changed_at - interval '5 h';
UPDATE flowrules._resets SET schema_at = schema_at - interval '6 h', reset_at = reset_at - interval '8 h';
UPDATE flowrules._sweeps SET at = at - interval '5 h';
UPDATE flowrules.events SET at = at - interval '5 h';
SELECT item, ok, value FROM flowrules.status() WHERE item LIKE '%\_holds';
SELECT item, value / 3600 AS hours FROM flowrules.status() WHERE item ~ '^(oldest|sweep)';
SET flowrules.stuck_after = '7 hours';
TABLE alarms;
RESET flowrules.stuck_after;
SELECT story.rest() > 0 AS agent_is_back, count(*) AS events FROM flowrules.sweep();
TABLE alarms;

-- The owner of the task that fails gives the requirement up.
SELECT story.edit('beta/warehouse', '{bindings,0,fields,require}', NULL);
SELECT status FROM story.publish();
TABLE alarms;

-- A day after its policy has acted, a disabled binding is no alarm any more.
BEGIN;
UPDATE flowrules._holds SET changed_at = changed_at - interval '1 day';
TABLE alarms;
ROLLBACK;

-- The owner of the disabled binding enables it, without the requirement.
SELECT story.edit('gamma/warehouse', '{bindings,0,fields,require}', NULL),
       story.edit('gamma/warehouse', '{bindings,0,disable}', NULL), story.publish();
TABLE alarms;

-- A task that sweeps do not catch up with.
INSERT INTO flowrules._behind (materialization, since) VALUES ('acme/warehouse', now() - interval '2 h');
TABLE alarms;
