-- Captures whose bindings must be judged right after an update or a restore. Include this before
-- the extension is created, and call story.seed_discovers() after that. discovers_check.sql follows.

CREATE FUNCTION story.seed_capture(capture text, image text, config json DEFAULT '{}')
RETURNS void LANGUAGE sql AS $$
    SELECT story.source_has(capture, '{orders, users}'),
           story.discover(capture, draft => capture, connector => image, config => config);
    SELECT story.publish(capture), story.rest();
$$;

-- Two captures of 2024, whose tables look like queries. One has had an auto-discover.
SELECT story.tenant('found'), story.given('found/own', story.collection());
SELECT story.seed_capture(name, 'ghcr.io/estuary/source-mysql-batch:2024')
FROM unnest('{found/seen/sql, found/unseen/sql}'::text[]) name;
UPDATE publication_specs SET published_at = published_at - interval '1 hour'
FROM live_specs WHERE id = live_spec_id AND catalog_name ^@ 'found/';
SELECT story.auto_discover('found/seen/sql');

CREATE FUNCTION story.seed_discovers() RETURNS void LANGUAGE sql AS $$
    SELECT story.touch('found/seen/sql'), story.touch('found/unseen/sql');

    -- A query that is written under flowrules, and a root that a discover makes.
    SELECT story.seed_capture('found/query/sql', 'source-postgres-batch'),
           story.seed_capture('found/root/s3', 'source-s3', '{"bucket":"old"}');
    SELECT story.edit('found/query/sql', '{bindings,2}', story.polls('found/own', 'SELECT 1'), 'found/query/sql'),
           story.publish('found/query/sql'), story.rest();

    -- A root that is typed into a file, and a lone stream that is no root.
    SELECT story.given(name, story.capture('source-s3', ARRAY[story.writes('found/own', stream)],
                                           '{"addNewBindings":true}', config => '{"bucket":"old"}'))
    FROM (VALUES ('found/typed/s3', 'old/'), ('found/narrow/s3', 'old/eu/')) v (name, stream);
$$;
