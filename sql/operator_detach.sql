\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
\set VERBOSITY default
\set SHOW_CONTEXT never
-- Taking flowrules off loses no entry, and leaves a stock host.
DROP VIEW holds, events;
SELECT story.dataflow(t) FROM unnest('{held, lapsed, tested, sealing}'::text[]) t;
SELECT story.reset('held'), story.reset('lapsed'), story.fields_stay_away('lapsed'),
       story.file_source('held'), flowrules.set_grace('', '0');
SELECT action FROM flowrules.sweep();

-- Open holds stop detach(), and the triggers stop DROP EXTENSION.
SELECT flowrules.detach();
SELECT flowrules.detach(NULL);
SELECT story.error_of('DROP EXTENSION flowrules');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT flowrules.detach(force => true);
ROLLBACK;

-- Not even force will do while the agent may be building a draft that lacks its entries.
SELECT story.queue_reset('tested', dry_run => true) AS tested \gset
SELECT story.error_of('SELECT flowrules.detach(force => true)');
SELECT flowrules.pause();
SELECT status FROM story.await(:'tested');
SELECT flowrules.resume(), story.draft_reset('sealing/orders', 'sealing');
SELECT flowrules.prepare_draft(story.draft_id('sealing'));
SELECT draft, name FROM story.drafts;

-- Force puts the entries back, in specs and in drafts, and tells the owners. One that has lapsed
-- stays out, since it would break its task.
SELECT flowrules.detach(force => true);
SELECT materialization, field, state FROM flowrules.holds ORDER BY 1, 2;
SELECT task, require, exclude FROM story.bindings WHERE task LIKE '%/warehouse';
SELECT draft, name FROM story.drafts;
SELECT who, detail FROM story.history WHERE name = 'held/warehouse' ORDER BY n DESC LIMIT 1;
SELECT catalog_name FROM flowrules.events WHERE action = 'gate_left_closed';

-- Detaching again does nothing, and neither does a sweep.
SELECT flowrules.detach();
SELECT action FROM flowrules.sweep();
SELECT count(*) AS detachments FROM flowrules.events WHERE action = 'detached';

SELECT story.snapshot();
DROP EXTENSION flowrules;
DROP SCHEMA flowrules;
SELECT * FROM story.changes();
SELECT count(*) AS triggers FROM pg_trigger WHERE tgname LIKE 'flowrules%';

-- As in stock Flow, the task fails until its field is back, and a reset is blocked.
SELECT story.rest() > 0 AS tried;
SELECT name, error FROM story.failing;
SELECT story.fields_return('held'), story.reset('tested');
SELECT config FROM story.running WHERE task = 'held/warehouse';

-- A reset that was committed during a pause has lifts but no holds yet. They count all the same.
CREATE EXTENSION flowrules;
SELECT story.queue_reset('tested') AS tested \gset
SELECT flowrules.pause();
SELECT status FROM story.await(:'tested');
SELECT flowrules.detach();
SELECT flowrules.detach(force => true);
SELECT require, exclude FROM story.bindings WHERE task = 'tested/warehouse';

-- CASCADE takes the triggers along, and nothing else of the host.
SELECT flowrules.attach(), story.snapshot();
SET client_min_messages = warning;
DROP EXTENSION flowrules CASCADE;
SELECT * FROM story.changes();
SELECT story.given('held/refunds', story.collection());
