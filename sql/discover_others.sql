\i test/flow/scenes/file_sources.sql
-- Other connectors are untouched: one history leaves the same rows with and without flowrules.

CREATE PROCEDURE live_through(capture text, image text) LANGUAGE sql AS $$
    -- A table is dropped and another created.
    SELECT story.given(capture, story.capture(image,
               ARRAY[story.writes('acme/x', backfill => 2), story.writes('acme/y')],
               '{"addNewBindings":true,"evolveIncompatibleCollections":true}')),
           story.source_has(capture, '{x, orders}'), turns(capture, 2);
    -- A key changes, and a table is dropped that Refresh bindings is first to miss.
    SELECT story.source_has(capture, '{x, orders:number, users}'), turns(capture, 2),
           story.source_has(capture, '{orders:number, users}'), story.discover(capture),
           story.publish(), story.rest(), story.touch(capture);
    -- A last discover is left in a draft.
    SELECT story.source_has(capture, '{users}'), story.discover(capture, draft => capture);
$$;

CREATE PROCEDURE live_through_all() LANGUAGE sql AS $$
    SELECT story.start_over(), story.given('acme/x', story.collection()),
           story.given('acme/y', story.collection());
    CALL live_through('acme/pg/source', 'source-postgres');
    CALL live_through('acme/mongo/source', 'source-mongodb');
    CALL live_through('acme/alike/source', 'source-s3-parquet');
$$;

CREATE VIEW committed AS
SELECT position - min(position) OVER () AS n, name, is_touch, intact,
       story.without_ids(model::text) AS model, story.without_ids(built_spec::text) AS built_spec
FROM agent.committed;

CALL live_through_all();
SELECT story.snapshot('stock');
CREATE TABLE stock_builds AS TABLE committed;

CREATE EXTENSION flowrules;
CALL live_through_all();
SELECT count(*) AS swept FROM flowrules.sweep();

SELECT relation, count(*) AS compared FROM story.rows WHERE value IS NOT NULL GROUP BY 1 ORDER BY 1;
SELECT * FROM story.changes('stock', ignore_ids => true);
SELECT count(*) AS builds, count(*) FILTER (WHERE s IS DISTINCT FROM c) AS different
FROM stock_builds s FULL JOIN committed c USING (n);

-- Dropped tables were forgotten, and flowrules had nothing to say about any capture.
SELECT model, detail FROM history('acme/pg/source');
SELECT streams(story.drafted('acme/pg/source', 'acme/pg/source')) AS drafted;
SELECT (SELECT count(*) FROM flowrules.events WHERE catalog_name LIKE '%/source') AS events,
       (SELECT count(*) FROM flowrules.lost_bindings()) AS lost;
