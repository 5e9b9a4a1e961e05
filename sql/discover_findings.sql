\i test/flow/scenes/file_sources.sql
-- A binding is hand-written when a discover has left it out and none has returned it. Its shape
-- says nothing.

\set auto '{"addNewBindings":true,"evolveIncompatibleCollections":true}'
\set old_image ghcr.io/estuary/source-mysql-batch:2024

-- A capture as the dashboard creates it.
CREATE FUNCTION created(capture text, image text DEFAULT 'source-postgres-batch') RETURNS text LANGUAGE sql AS $$
    SELECT story.source_has(capture, '{orders, users}'), story.discover(capture, connector => image, config => '{}'),
           story.publish(), story.rest();
    SELECT capture;
$$;
CREATE FUNCTION add_binding(capture text, resource json) RETURNS text LANGUAGE sql
RETURN story.edit(capture, '{bindings,99}', json_build_object('resource', resource, 'target', 'acme/x'));
CREATE FUNCTION running(capture text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN built_streams((agent.live(capture)).built_spec);
END
$$;

-- Captures of 2024, whose tables have a template. All but one have had an auto-discover, which
-- changed nothing.
SELECT created(name, :'old_image') FROM unnest('{acme/auto/sql, acme/refreshed/sql, acme/unseen/sql}'::text[]) name;
SELECT story.get(story.live('acme/auto/sql'), '{bindings,0,resource}')::jsonb - '_meta' AS resource;
UPDATE publication_specs SET published_at = published_at - interval '1 hour';
SELECT turns('acme/auto/sql', 1), turns('acme/refreshed/sql', 1);
CREATE EXTENSION flowrules;
SELECT count(*) AS gated FROM flowrules.sweep();

-- A table is dropped, one is made, and one gets a new key: all as on a stock host.
SELECT story.source_has(name, '{orders:number, refunds}')
FROM unnest('{acme/auto/sql, acme/refreshed/sql, acme/unseen/sql}'::text[]) name;
SELECT due_turns('acme/auto/sql'), running('acme/auto/sql'), story.live('acme/auto/orders') -> 'key' AS key,
       events('acme/auto/sql');
SELECT refresh('acme/refreshed/sql'), story.drafted('acme/refreshed/orders') -> 'key' AS key,
       events('acme/refreshed/sql'), story.discard();

-- But a table that is dropped before any discover is known to have seen it is kept.
SELECT due_turns('acme/unseen/sql'), running('acme/unseen/sql'), story.live('acme/unseen/orders') -> 'key' AS key;

-- A view, and a query that also names its table, keep running beside tables that come and go.
SELECT created('acme/mixed/sql'),
       add_binding('acme/mixed/sql', '{"name":"open","schema":"reporting","table":"open"}'),
       add_binding('acme/mixed/sql', '{"name":"big","schema":"public","table":"orders","template":"SELECT 1"}'),
       (story.publish()).status;
SELECT story.source_has('acme/mixed/sql', '{orders, refunds}'), due_turns('acme/mixed/sql'), events('acme/mixed/sql');
SELECT * FROM builds('acme/mixed/sql');

-- A Refresh that is discarded has still left a binding out, and the next sweep closes the gate.
SELECT created('acme/tried/sql'), add_binding('acme/tried/sql', '{"name":"open","table":"open"}'),
       (story.publish()).status, refresh('acme/tried/sql'), story.discard(), gated('acme/tried/sql');
SELECT catalog_name, action FROM flowrules.sweep();

-- One with another config says nothing of the live capture, though it returns the view.
SELECT created('acme/views/sql'), add_binding('acme/views/sql', '{"name":"open","table":"open"}'),
       (story.publish()).status;
SELECT story.source_has('acme/views/sql', '{open, orders, users}'), refresh('acme/views/sql', '{"views":true}'),
       story.discard();
SELECT story.source_has('acme/views/sql', '{orders, users}'), due_turns('acme/views/sql'), running('acme/views/sql');

-- A file has all the tables, and no discover has seen it. It gets new tables, and loses dropped
-- ones once an auto-discover has returned them, even one that changed nothing.
SELECT story.given('acme/git/orders', story.discovered()), story.given('acme/git/users', story.discovered());
SELECT story.capture('source-postgres-batch', ARRAY[story.polls('acme/git/orders'), story.polls('acme/git/users')],
                     :'auto') AS file \gset
SELECT story.given('acme/git/new', :'file'), story.source_has('acme/git/new', '{orders, refunds, users}'),
       due_turns('acme/git/new'), running('acme/git/new');
SELECT story.given('acme/git/sql', :'file'), story.source_has('acme/git/sql', '{orders, users}'),
       due_turns('acme/git/sql', 1);
UPDATE publication_specs SET published_at = now();
SELECT story.source_has('acme/git/sql', '{orders}'), due_turns('acme/git/sql'), running('acme/git/sql');
SELECT count(*) AS lost FROM flowrules.lost_bindings();

-- The file is pushed again, with the dropped table. A query that takes its name is another binding.
SELECT story.given('acme/git/sql', :'file'), due_turns('acme/git/sql'), running('acme/git/sql'), events('acme/git/sql');
SELECT add_binding('acme/git/sql', '{"name":"users","template":"SELECT 1"}'), (story.publish()).status,
       due_turns('acme/git/sql'), running('acme/git/sql');

-- An edit of a discovered binding leaves it discovered, even before its first publication.
SELECT story.source_has('acme/edited/sql', '{orders, users}'),
       (story.discover('acme/edited/sql', connector => 'source-postgres-batch', config => '{}')).status,
       story.edit('acme/edited/sql', '{bindings,1,resource,cursor}', '["id"]'), (story.publish()).status;
SELECT story.source_has('acme/edited/sql', '{orders}'), due_turns('acme/edited/sql'), running('acme/edited/sql');

-- Webhooks follow their config, though the filter matches each discovered one. So they do from a
-- file, which has no paths.
INSERT INTO flowrules.hand_written VALUES ('ghcr.io/estuary/source-http-ingest', '$ ? (exists(@.idFromHeader))');
SELECT created('acme/hooks/in', 'source-http-ingest'),
       add_binding('acme/hooks/in', '{"stream":"own","idFromHeader":"X-Id"}'),
       add_binding('acme/hooks/in', '{"stream":"unmatched"}'), (story.publish()).status;
SELECT story.source_has('acme/hooks/in', '{new, orders}'), refresh('acme/hooks/in'), (story.publish()).status;
SELECT story.draft_live('acme/hooks/in'),
       count(story.edit('acme/hooks/in', ARRAY['bindings', n::text, 'resource', '_meta'], NULL))
FROM generate_series(0, 2) n;
SELECT story.source_has('acme/hooks/in', '{newer}'), refresh('acme/hooks/in'), story.discard();

-- A drafted resource that is edited keeps its old path until it is built.  A Refresh that finds it by
-- that path has not returned the edited one.
SELECT created('acme/edit/in', 'source-http-ingest'),
       story.edit('acme/edit/in', '{bindings,1,resource,stream}', '"own"'),
       story.edit('acme/edit/in', '{bindings,1,resource,idFromHeader}', '"X-Id"'),
       refresh('acme/edit/in'), (story.publish()).status;
SELECT refresh('acme/edit/in'), story.discard();
TABLE story.failing;
SELECT detail FROM flowrules.events WHERE action = 'failed';
