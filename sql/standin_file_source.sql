\i test/flow/stock.sql
-- Without the extension, every discover drops the hand-written bindings of a
-- file source, which only ever discovers its root.

SELECT story.tenant('acme'),
       story.given('acme/x', story.collection()),
       story.given('acme/y', story.collection());
SELECT story.given('acme/s3', story.capture('source-s3',
    ARRAY[story.writes('acme/x', 'bucket/a=x/'), story.writes('acme/y', 'bucket/a=y/')],
    config => '{"bucket": "bucket"}', auto_discover => '{"addNewBindings": false}'));
SELECT resource, collection FROM story.running;

-- Refresh bindings gives a draft without them.
SELECT * FROM story.discover('acme/s3');
SELECT resource, collection, disable FROM story.bindings_of(story.drafted('acme/s3'));

-- Auto-discover removes both, despite addNewBindings, and adds a disabled root.
SELECT turn, story.auto_discover('acme/s3') FROM generate_series(1, 3) turn;
SELECT resource, collection, disable FROM story.bindings;
SELECT (SELECT count(*) FROM story.running) AS running, (SELECT count(*) FROM story.edges) AS edges;
SELECT who, detail FROM story.history WHERE name = 'acme/s3';
