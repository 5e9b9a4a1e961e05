-- The scene of docs/discovers.md: a capture that lost three bindings while flowrules was
-- paused. The collection of one has been deleted since.
SELECT flowrules.pause();
SELECT story.tenant('acme'), story.given('acme/orders', story.collection()),
       story.given('acme/refunds', story.collection()), story.given('acme/trials', story.collection());
SELECT story.given('acme/s3', story.capture('source-s3',
    ARRAY[story.writes('acme/orders', 'lake/orders/', backfill => 3),
          story.writes('acme/refunds', 'lake/refunds/'), story.writes('acme/trials', 'lake/trials/')],
    config => '{"bucket": "lake"}', auto_discover => '{"addNewBindings": false}'));
SELECT story.auto_discover('acme/s3'), story.draft('acme/trials', NULL), story.publish(), story.rest();
SELECT flowrules.resume();
