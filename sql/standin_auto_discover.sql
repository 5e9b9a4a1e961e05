\i test/flow/stock.sql
-- How the stand-in's controller schedules auto-discovers, and what its status says of them.

SELECT story.tenant('acme'), story.given('acme/orders', story.discovered()),
       story.source_has('acme/pg', '{users}'),
       story.given('acme/pg', story.capture('source-postgres', ARRAY[story.writes('acme/orders')],
                                            auto_discover => '{"addNewBindings": true}'));

-- It is due every two hours.
SELECT after, story.auto_discover_if_due('acme/pg', after)
FROM unnest('{1 hour, 2 hours}'::interval[]) after;
TABLE story.auto_discovers;

-- An interval in the status overrides that, once the time that is already set has gone.
SELECT story.edit_status('acme/pg', '{auto_discover,interval}', '"87600h"');
SELECT story.auto_discover_if_due('acme/pg') AS first, story.auto_discover_if_due('acme/pg') AS second;

-- An ordinary turn runs one that is due.
SELECT story.source_has('acme/pg', '{orders, users}'),
       story.edit_status('acme/pg', '{auto_discover}', '{"interval": "0s"}'), story.turn('acme/pg');
TABLE story.auto_discovers;

-- A run writes back the whole status that it read, over what was written meanwhile.
SELECT story.source_has('acme/pg', '{orders}'),
       story.edit_status('acme/pg', '{auto_discover}', '{"pending_publish": {"ts": "2025-10-01T00:00:00Z"}}');
SELECT agent.load_auto_discover('acme/pg') AS build \gset
SELECT story.edit_status('acme/pg', '{auto_discover}', '{"interval": "87600h"}'), agent.finish(:build);
SELECT json_object_keys(story.status('acme/pg') -> 'auto_discover') AS key;

-- A status without its type is started afresh.
SELECT story.edit_status('acme/pg', '{}', '{"auto_discover": {"interval": "87600h"}}'),
       story.auto_discover_if_due('acme/pg');

-- A changed key fails without evolveIncompatibleCollections. Each retry waits ten minutes longer,
-- and the third failure alerts.
SELECT story.source_has('acme/pg', '{orders:number}');
SELECT after, story.auto_discover_if_due('acme/pg', after)
FROM unnest('{2 hours, 10 min, 10 min, 20 min}'::interval[]) after;
SELECT scheduled, failures, alert FROM story.auto_discovers;
SELECT error FROM story.failing;

-- Disabling the task ends the schedule, and turning auto-discover off forgets the failure. Only a
-- success ends the alert.
SELECT story.given('acme/pg', story.put(story.live('acme/pg'), '{shards,disable}', 'true'));
SELECT scheduled, failures, alert FROM story.auto_discovers;
SELECT story.given('acme/pg', story.capture('source-postgres', ARRAY[story.writes('acme/orders')]));
SELECT scheduled, failures, alert FROM story.auto_discovers;
SELECT story.given('acme/pg', story.put(story.live('acme/pg'), '{autoDiscover}',
                                        '{"evolveIncompatibleCollections": true}')),
       story.auto_discover_if_due('acme/pg');
TABLE story.auto_discovers;
