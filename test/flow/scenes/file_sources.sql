\set told :ECHO \set ECHO none
-- A fresh stock host with a tenant and two collections, and words for the stories about file
-- sources. The test creates the extension, once it has published the captures that predate it.
\ir ../stock.sql

SELECT story.tenant('acme'), story.given('acme/x', story.collection()),
       story.given('acme/y', story.collection())
\g /dev/null

CREATE FUNCTION x_and_y() RETURNS json[] LANGUAGE sql
RETURN ARRAY[story.writes('acme/x', 'bucket/a=x/'), story.writes('acme/y', 'bucket/a=y/')];

-- A capture whose root is "bucket/".
CREATE FUNCTION s3(bindings json[] DEFAULT x_and_y(),
                   auto_discover json DEFAULT '{"addNewBindings":false}',
                   image text DEFAULT 'source-s3')
RETURNS json LANGUAGE sql
RETURN story.capture(image, bindings, auto_discover, config => '{"bucket":"bucket"}');

-- Two paths write one collection, one of them has been backfilled, and a third is disabled.
CREATE FUNCTION sftp() RETURNS json LANGUAGE sql
RETURN story.capture('source-sftp', ARRAY[
    '{"resource":{ "stream" : "/in/z", "glob": "*.\u0063sv", "n": 1.0e400 },"target":"acme/x","backfill":3}',
    story.writes('acme/x', '/in/a'), story.writes('acme/y', '/in/m', disable => true)],
    '{"addNewBindings":true}', config => '{"directory": "/in"}');

CREATE FUNCTION streams(model json) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(resource || CASE WHEN disable THEN ' (off)' ELSE '' END, ', ' ORDER BY n)
        FROM story.bindings_of(model));

CREATE FUNCTION built_streams(built_spec json) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(resource, ', ') FROM story.built_bindings_of(built_spec));

CREATE FUNCTION gated(capture text) RETURNS boolean LANGUAGE sql
RETURN story.status(capture) #>> '{auto_discover,interval}' IS NOT DISTINCT FROM '10years';

-- The text of a model's bindings, without the brackets.
CREATE FUNCTION bytes(model json) RETURNS text LANGUAGE sql
RETURN substring(story.get(model, '{bindings}')::text FROM '^\[(.*)\]$');

-- "in_history" says that the newest history row is that of last_pub_id, and has the stored model.
CREATE FUNCTION state(capture text)
RETURNS TABLE (model text, running text, writes_to text[], edges text[], gated boolean,
               in_history boolean)
LANGUAGE sql AS $$
    SELECT streams(spec), built_streams(built_spec), writes_to,
           ARRAY(SELECT target::text FROM story.edges WHERE source = capture),
           gated(capture),
           (SELECT h.pub_id = l.last_pub_id AND h.spec::jsonb = l.spec::jsonb
            FROM publication_specs h WHERE live_spec_id = l.id ORDER BY pub_id DESC LIMIT 1)
    FROM live_specs l WHERE catalog_name = capture
$$;

-- Every committed build, as the row stood after its commit.
CREATE FUNCTION builds(capture text)
RETURNS TABLE (is_touch boolean, rewound boolean, model text, running text) LANGUAGE sql AS $$
    SELECT is_touch, NOT intact, streams(model), built_streams(built_spec)
    FROM agent.committed WHERE name = capture ORDER BY position
$$;

-- The history, with the reasons that flowrules gives cut short.
CREATE FUNCTION history(capture text)
RETURNS TABLE (who text, model text, detail text) LANGUAGE sql AS $$
    SELECT split_part(email, '@', 1), streams(h.spec),
           regexp_replace(h.detail, '(flowrules: [^,.\n]{1,46})[^\n]*', '\1...', 'g')
    FROM publication_specs h
    JOIN live_specs l ON l.id = h.live_spec_id JOIN auth.users u ON u.id = h.user_id
    WHERE catalog_name = capture ORDER BY pub_id
$$;

CREATE FUNCTION events(capture text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT string_agg(action || CASE WHEN observed THEN ' (observed)' ELSE '' END, ', '
                              ORDER BY id)
            FROM flowrules.events WHERE catalog_name = capture);
END
$$;

-- Turns of auto-discover, each followed by the controllers' rest.
CREATE FUNCTION turns(capture text, n integer DEFAULT 3) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(status, ', ')
        FROM (SELECT story.auto_discover(capture) AS status, story.rest()
              FROM generate_series(1, n)) turn);

-- The same, but only those turns that are due within a day.
CREATE FUNCTION due_turns(capture text, n integer DEFAULT 2) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(status, ', ')
        FROM (SELECT story.auto_discover_if_due(capture, '1 day') AS status, story.rest()
              FROM generate_series(1, n)) turn);

-- Discovers into the open draft, and returns the streams that it then has.
CREATE FUNCTION refresh(capture text, config json DEFAULT NULL, update_only boolean DEFAULT false)
RETURNS text LANGUAGE sql AS $$
    SELECT story.discover(capture, config => config, update_only => update_only);
    SELECT streams(story.drafted(capture));
$$;
\set ECHO :told
