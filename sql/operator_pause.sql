\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- pause() stops every rule at once, and after resume() one sweep catches up.
SELECT story.dataflow(t) FROM unnest('{returns, commits, drops, tests, blocked}'::text[]) t;
SELECT story.reset('returns'), story.reset('drops');
SELECT story.queue_reset('commits') AS commits, story.queue_reset('tests', dry_run => true) AS tests \gset
SELECT max(id) AS last_event FROM flowrules.events \gset

-- The pause reaches a commit that is under way, and whose snapshot is older.
SELECT story.infer('returns/orders', '{total:number, tax_id}');
SELECT agent.load_controller('returns/orders') AS build \gset
SELECT agent.validate(:build);
BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL ROLE flow_owner;
SELECT agent.write(:build);
RESET ROLE;
SELECT story.in_session('operator', 'SELECT count(*) FROM flowrules.pause()');
COMMIT;
SELECT agent.conclude(:build);

-- Meanwhile a reset with lifts commits, a dry run ends, a build drops a kept exclusion, and a
-- new reset and a new file source fare as in stock Flow.
SELECT (story.await(:'commits')).status AS commits, (story.await(:'tests')).status AS tests,
       story.touch('drops/warehouse') AS drops, story.reset('blocked') AS blocked,
       story.file_source('blocked');
SELECT task, require, exclude FROM story.bindings WHERE task LIKE '%/warehouse';
SELECT name FROM story.drafts WHERE draft = 'tests';
SELECT flowrules.pause(), flowrules.prepare_draft(story.draft_id('blocked'));
SELECT action FROM flowrules.sweep();
SELECT action FROM flowrules.events WHERE id > :last_event;

SELECT flowrules.resume(), flowrules.resume();
SELECT catalog_name, action, field FROM flowrules.sweep() ORDER BY 1, 2;
SELECT task, require, exclude FROM story.bindings WHERE task LIKE '%/warehouse';
SELECT name FROM story.drafts WHERE draft = 'tests';
SELECT action AS nothing_left FROM flowrules.sweep();
SELECT action FROM events WHERE name IS NULL;

-- From there every entry comes back as usual.
SELECT story.rest() > 0 AS built, story.fields_return('commits'), story.fields_return('drops');
SELECT task, selected, config FROM story.running WHERE task LIKE '%/warehouse';
SELECT materialization, field, state FROM holds ORDER BY 1, 2;
SELECT item FROM flowrules.status() WHERE NOT ok;
