\i test/flow/scenes/file_sources.sql
-- What flowrules stores of discovers is written only when it changes, and goes with its capture.
CREATE EXTENSION flowrules;

CREATE VIEW stored AS
SELECT '_gates' AS relation, catalog_name, xmin::text AS version FROM flowrules._gates
UNION ALL SELECT '_findings', catalog_name, xmin::text FROM flowrules._findings
UNION ALL SELECT '_former_bindings', catalog_name, xmin::text FROM flowrules._former_bindings
UNION ALL SELECT '_discovers', catalog_name, xmin::text FROM flowrules._discovers
UNION ALL SELECT '_intended_removals', catalog_name, xmin::text FROM flowrules._intended_removals;
CREATE VIEW counts AS
SELECT catalog_name, string_agg(relation, ', ' ORDER BY relation) AS rows FROM stored GROUP BY 1 ORDER BY 1;

SELECT story.source_has(name, '{orders, users}'),
       (story.discover(name, connector => 'source-postgres-batch', config => '{}')).status, (story.publish()).status,
       story.source_has(name, '{orders}'), due_turns(name)
FROM unnest('{acme/a/sql, acme/b/sql}'::text[]) name;

-- Auto-discovers, a Refresh, a touch and a sweep that find nothing new write nothing.
CREATE TABLE earlier AS TABLE stored;
SELECT due_turns('acme/a/sql', 3), refresh('acme/a/sql'), story.discard(), story.touch('acme/a/sql');
SELECT count(*) AS swept FROM flowrules.sweep();
TABLE stored EXCEPT TABLE earlier;

-- One capture is deleted in plain sight, and one during a pause, after a dismissal. A third is
-- discovered and never published.
SELECT flowrules.pause();
SELECT story.edit('acme/b/sql', '{bindings,1}', story.polls('acme/x')), (story.publish()).status, turns('acme/b/sql', 1);
SELECT flowrules.dismiss_lost_bindings('acme/b/sql');
TABLE counts;
SELECT story.draft('acme/b/sql', NULL), (story.publish()).status, flowrules.resume();
SELECT story.draft('acme/a/sql', NULL), (story.publish()).status,
       (story.discover('acme/c/s3', connector => 'source-s3', config => '{"bucket":"b"}')).status, story.discard();
SELECT count(*) AS swept FROM flowrules.sweep();
TABLE counts;
SET flowrules.event_retention = '1 millisecond';
SELECT count(*) AS swept FROM flowrules.sweep();
RESET flowrules.event_retention;
TABLE counts;

-- One commit gates many file sources under one transaction id.
SELECT count(story.draft('acme/many/' || n, s3())) AS drafted FROM generate_series(1, 12) n;
SELECT (story.publish()).status;
SELECT count(*) AS gated, count(DISTINCT xmin::text) AS transaction_ids FROM flowrules._gates WHERE state = 'closed';

-- If Gate fails for one, the others are gated all the same.
ALTER TABLE flowrules._gates ADD CHECK (catalog_name <> 'acme/few/2');
SELECT count(story.draft('acme/few/' || n, s3())) AS drafted FROM generate_series(1, 3) n;
SELECT (story.publish()).status;
SELECT catalog_name, action FROM flowrules.events WHERE catalog_name ^@ 'acme/few/' ORDER BY 1;

-- The host's interval comes back as it was, whatever it holds.
SELECT story.edit_status('acme/few/1', '{auto_discover,interval}', '"1\"h\\"'), gated('acme/few/1');
SELECT story.draft('acme/few/1', s3('{}')), (story.publish()).status,
       story.status('acme/few/1') #> '{auto_discover,interval}' AS interval;

-- If the host had put auto-discover off for as long as a gate does, its schedule is left alone.
SELECT story.given('acme/idle', s3(ARRAY[story.writes('acme/x', 'bucket/')])),
       story.edit_status('acme/idle', '{auto_discover}', '{"interval":"10years"}'),
       story.given('acme/idle', s3()), story.given('acme/idle', s3('{}')),
       events('acme/idle');
SELECT story.edit_status('acme/idle', '{auto_discover,next_at}', '"2040-01-01T00:00:00Z"'),
       story.status('acme/idle')::jsonb -> 'auto_discover' AS schedule;
