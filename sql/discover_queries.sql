\i test/flow/scenes/file_sources.sql
-- The hand-written queries of a batch SQL source stay, while its tables come and go.

-- Two tables that an auto-discover has found, and a query that was added since.
CREATE FUNCTION batch(prefix text) RETURNS text LANGUAGE sql AS $$
    SELECT story.source_has(prefix || 'sql', '{orders, users}'),
           story.given(prefix || 'sql', story.capture('source-postgres-batch', '{}',
               '{"addNewBindings":true,"evolveIncompatibleCollections":true}')),
           turns(prefix || 'sql', 1), story.given(prefix || 'totals', story.collection(key => 'day'));
    SELECT story.edit(prefix || 'sql', '{bindings,2}', story.polls(prefix || 'totals', 'SELECT 1')),
           story.publish(), story.rest();
    SELECT prefix;
$$;
SELECT batch('acme/old/'), batch('acme/lost/');

-- On a stock host a query and a hand-added view are lost, while a table is dropped.
SELECT story.edit('acme/lost/sql', '{bindings,3}', story.polls('acme/x')), (story.publish()).status,
       story.source_has('acme/lost/sql', '{orders}'), turns('acme/lost/sql', 1), streams(story.live('acme/lost/sql'));
CREATE EXTENSION flowrules;
TABLE flowrules.hand_written ORDER BY 1;

-- No discover has seen the query, so the gate is open. The first auto-discover closes it.
SELECT batch('acme/new/'), gated('acme/new/sql'), due_turns('acme/new/sql'), events('acme/new/sql');

-- One table is dropped and another made. Auto-discover waits, and Refresh follows the database.
SELECT story.source_has('acme/new/sql', '{orders, refunds}'), due_turns('acme/new/sql');
SELECT refresh('acme/new/sql'), (story.dashboard_save()).status, story.rest();
SELECT * FROM state('acme/new/sql');

-- Without a query, auto-discover runs as on a stock host, and does not stop.
SELECT story.edit('acme/new/sql', '{bindings,0}', NULL), (story.publish()).status,
       story.source_has('acme/new/sql', '{refunds}'), due_turns('acme/new/sql'), streams(story.live('acme/new/sql'));

-- The first auto-discover under flowrules loses only the dropped table, and still changes a
-- table's key. No build lacks the query.
SELECT story.source_has('acme/old/sql', '{orders:number, refunds}'), turns('acme/old/sql', 1);
SELECT * FROM state('acme/old/sql');
SELECT * FROM builds('acme/old/sql');
SELECT resource, backfill, story.live(collection) -> 'key' AS key FROM story.running WHERE task = 'acme/old/sql';

-- A table appears that has a hand-written query's name. The query's collection keeps its key, and
-- the query outlasts the table.
SELECT batch('acme/clash/'), turns('acme/clash/sql', 1);
SELECT story.source_has('acme/clash/sql', '{orders, totals, users}'), turns('acme/clash/sql', 1),
       story.live('acme/clash/totals') -> 'key' AS key, events('acme/clash/sql');
SELECT refresh('acme/clash/sql'), (story.dashboard_save()).status, story.live('acme/clash/totals') -> 'key' AS key;
SELECT story.source_has('acme/clash/sql', '{orders, users}'), refresh('acme/clash/sql'), story.discard();

-- Once its user has removed the query, that name is the table's.
SELECT story.edit('acme/clash/sql', '{bindings,1}', NULL),
       story.source_has('acme/clash/sql', '{orders, totals, users}'), refresh('acme/clash/sql'),
       (story.publish()).status, story.rest() >= 0 AS rested, gated('acme/clash/sql');

-- Recovery offers the query and the view, and not the table that was dropped with them.
SELECT capture, resource_path, target FROM flowrules.lost_bindings();
SELECT flowrules.draft_recovery('acme/lost/sql', story.user_id('owner@acme.example')) IS NOT NULL AS drafted;
SELECT (story.publish('acme/lost/sql')).status, due_turns('acme/lost/sql'), streams(story.live('acme/lost/sql')),
       gated('acme/lost/sql');

-- Which of a capture's bindings a Refresh keeps, if it discovers none of them.
CREATE FUNCTION survivors(image text, VARIADIC resources text[]) RETURNS text LANGUAGE sql AS $$
    SELECT story.draft('acme/probe', story.capture(image, ARRAY(
        SELECT format('{"resource":%s,"target":"acme/x"}', resource)::json FROM unnest(resources) resource)));
    SELECT refresh('acme/probe');
$$;

-- Every shipped image keeps what no discover has returned, whatever its shape.
SELECT image_name, survivors(image_name, '{"name":"query","template":"SELECT 1"}',
    '{"name":"form","table":"","templ\u0061te":"SELECT 1"}', '{"name":"table","table":"t"}',
    '{"name":"both","table":"t","template":"SELECT 1"}')
FROM flowrules.hand_written ORDER BY 1;

-- The operator adds a connector. A filter may be a path or a condition. One that raises an error
-- on a resource, or cannot tell, keeps that binding.
\set image ghcr.io/estuary/source-http-ingest
INSERT INTO flowrules.hand_written VALUES (:'image', '$');
CREATE FUNCTION survivors_under(filter jsonpath) RETURNS text LANGUAGE sql AS $$
    SELECT agent.transact(format($q$UPDATE flowrules.hand_written SET resource_filter = %L
                                    WHERE image_name LIKE '%%ingest'$q$, filter), current_user);
    SELECT survivors('source-http-ingest', '{"stream":"hook","path":"/a","n":1}', '{"stream":"plain","n":"one"}');
$$;
SELECT filter, survivors_under(filter::jsonpath)
FROM unnest(ARRAY['$', '$.path', '$ ? (exists(@.path))', '$.stream == "plain"', '$.missing',
                  'strict $.path', '$.n.double() > 1', '$.stream == "$x"']) filter;

-- So does a resource that jsonb cannot hold.
SELECT survivors('source-http-ingest', '{"stream":"huge","n":1e999999}', '{"stream":"plain"}');

-- What is no filter, or no bare image name, is refused.
\set VERBOSITY terse
INSERT INTO flowrules.hand_written VALUES ('ghcr.io/acme/source-api', '$ ? (');
INSERT INTO flowrules.hand_written VALUES ('ghcr.io/acme/source-api', '$ ? (@.kind == $kind)');
INSERT INTO flowrules.hand_written VALUES ('ghcr.io/acme/source-api');
INSERT INTO flowrules.hand_written VALUES ('ghcr.io/acme/source-api:v1', '$');
SELECT story.as_user('owner@acme.example', 'DELETE FROM flowrules.hand_written');

-- A shipped image can be removed, and its captures with queries are left paused.
DELETE FROM flowrules.hand_written WHERE image_name LIKE '%postgres-batch';
SELECT survivors('source-postgres-batch', '{"name":"query","template":"SELECT 1"}'), gated('acme/old/sql'),
       events('acme/old/sql'), (SELECT count(*) FROM flowrules.hand_written) AS images;
TABLE story.failing;
