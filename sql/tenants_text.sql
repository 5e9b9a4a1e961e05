\i test/flow/flowrules.sql
-- Fields, tables, streams and configs that look like SQL or format strings stay text, in specs,
-- holds, events, history and errors.

\set required '''); DELETE FROM drafts; -- %s%n'
\set excluded '"$1" \\ %I $$'
\set table '%1$s'' \\'' "t"'
SELECT json_build_object(:'required', json_build_object('DDL', E'text DEFAULT \'%n\\$2\''))
       AS entry \gset

SELECT story.tenant('acme'), story.given('acme/orders', story.collection());
SELECT story.infer('acme/orders', ARRAY[:'required', :'excluded', '%x%n']), story.rest();
SELECT story.given('acme/warehouse', story.materialization(ARRAY[
    story.reads('acme/orders', :'entry', ARRAY[:'excluded'], into_table => :'table')]));
CREATE TABLE before AS SELECT require, exclude FROM story.bindings;
TABLE before;

-- A refusal.
SELECT story.draft_reset('acme/orders'),
       story.edit('acme/warehouse', '{bindings,0,fields,require,%x%n}', '{}');
SELECT story.publish();

-- A blocker.
SELECT story.draft_live('acme/warehouse'),
       story.edit('acme/warehouse', '{onIncompatibleSchemaChange}', '"abort"');
SELECT story.test() IS NOT NULL AS tested;
SELECT detail FROM story.errors WHERE scope = 'flow://collection/acme/orders';

-- A reset, and the return.
SELECT story.undraft('acme/warehouse'), story.publish();
SELECT resource, field, config FROM holds;
SELECT story.infer('acme/orders', ARRAY[:'required', :'excluded']), story.rest();
SELECT require, exclude FROM story.bindings EXCEPT TABLE before;
SELECT config, selected FROM story.running;

-- Each sentence quotes the names as they are.
SELECT action, strpos(detail, field) > 0 AS has_field, strpos(detail, :'table') > 0 AS has_table
FROM flowrules.events WHERE action IN ('held', 'kept', 'returning', 'restored') ORDER BY id;
SELECT strpos(detail, :'required') > 0 AS has_field, strpos(detail, :'table') > 0 AS has_table
FROM story.history WHERE detail LIKE '%flowrules%';

-- A file source's stream, through Review, Gate and Keep.
SELECT flowrules.set_mode('acme/files', 'off');
SELECT story.given('acme/files', story.capture('source-s3',
    ARRAY[story.writes('acme/orders', 'lake/' || :'table')], '{}', config => '{"bucket": "lake"}'));
SELECT flowrules.set_mode('acme/files', NULL);
SELECT story.discover('acme/files'), story.auto_discover('acme/files'), story.rest();
SELECT resource FROM story.running WHERE task = 'acme/files';
SELECT action, strpos(detail, :'table') > 0 AS has_stream
FROM flowrules.events WHERE action IN ('reviewed', 'bindings_kept') ORDER BY id;
