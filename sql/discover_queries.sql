\i test/flow/scenes/file_sources.sql
-- The hand-written queries of a batch SQL source stay, while its tables come and go.

CREATE FUNCTION batch(prefix text, image text DEFAULT 'source-postgres-batch', query text DEFAULT 'SELECT 1')
RETURNS text LANGUAGE sql AS $$
    SELECT story.given(prefix || name, story.discovered()) FROM unnest('{orders, users}'::text[]) name;
    SELECT story.given(prefix || 'totals', story.collection(key => 'day')),
           story.source_has(prefix || 'sql', '{orders, users}'),
           story.given(prefix || 'sql', story.capture(image,
               ARRAY[story.polls(prefix || 'orders'), story.polls(prefix || 'totals', query),
                     story.polls(prefix || 'users')],
               '{"addNewBindings":true,"evolveIncompatibleCollections":true}'));
    SELECT prefix;
$$;
SELECT batch('acme/old/'), batch('acme/lost/'), batch('acme/clash/');
SELECT story.source_has('acme/lost/sql', '{orders}'), turns('acme/lost/sql', 1), streams(story.live('acme/lost/sql'));
CREATE EXTENSION flowrules;
TABLE flowrules.hand_written ORDER BY 1;

-- One table is dropped and another made. Auto-discover waits, and Refresh follows the database.
SELECT batch('acme/new/'), story.source_has('acme/new/sql', '{orders, refunds}'), due_turns('acme/new/sql');
SELECT refresh('acme/new/sql'), (story.dashboard_save()).status, story.rest();
SELECT * FROM state('acme/new/sql');

-- Without a query, auto-discover runs as on a stock host, and does not stop.
SELECT story.edit('acme/new/sql', '{bindings,0}', NULL), (story.publish()).status,
       story.source_has('acme/new/sql', '{refunds}'), due_turns('acme/new/sql'), streams(story.live('acme/new/sql'));

-- An auto-discover that comes before the gate loses only the dropped table, and still changes a
-- table's key. No build lacks the query.
SELECT story.source_has('acme/old/sql', '{orders:number, refunds}'), turns('acme/old/sql', 1);
SELECT * FROM state('acme/old/sql');
SELECT * FROM builds('acme/old/sql');
SELECT resource, backfill, story.live(collection) -> 'key' AS key FROM story.running WHERE task = 'acme/old/sql';

-- A table appears that has a query's name. The query's collection keeps its key.
SELECT story.source_has('acme/clash/sql', '{orders, totals, users}'), turns('acme/clash/sql', 1),
       story.live('acme/clash/totals') -> 'key' AS key, events('acme/clash/sql');
SELECT refresh('acme/clash/sql'), (story.dashboard_save()).status, story.live('acme/clash/totals') -> 'key' AS key;

-- Recovery offers the query, and not the table that was dropped with it.
SELECT capture, resource_path, target FROM flowrules.lost_bindings();
SELECT flowrules.draft_recovery('acme/lost/sql', story.user_id('owner@acme.example')) IS NOT NULL AS drafted;
SELECT (story.publish('acme/lost/sql')).status, streams(story.live('acme/lost/sql')), gated('acme/lost/sql');

-- Which of a capture's bindings a Refresh keeps, if it discovers none of them.
CREATE FUNCTION survivors(image text, VARIADIC resources text[]) RETURNS text LANGUAGE sql AS $$
    SELECT story.draft('acme/probe', story.capture(image, ARRAY(
        SELECT format('{"resource":%s,"target":"acme/x"}', resource)::json FROM unnest(resources) resource)));
    SELECT refresh('acme/probe');
$$;

-- Every shipped image keeps a query, however it is spelled, and no table.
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
