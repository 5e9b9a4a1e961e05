\i test/flow/scenes/file_sources.sql
-- The rebuild after Keep can deadlock with a task whose sourceCapture is the capture. A sweep ends
-- the loser's back-off.

SELECT story.given('acme/s3', s3()), story.given('acme/calm', s3()),
       story.given('acme/mart', story.materialization(ARRAY[story.reads('acme/x')])),
       story.given('acme/other', story.materialization(ARRAY[story.reads('acme/x')]));
CREATE EXTENSION flowrules;

-- The stand-in has no sourceCapture, and its commits do not overlap. These are their traces.
CREATE FUNCTION fails(VARIADIC names text[]) RETURNS void LANGUAGE sql AS $$
    INSERT INTO live_spec_flows
    VALUES ((agent.live('acme/s3')).id, (agent.live('acme/mart')).id, 'source_capture') ON CONFLICT DO NOTHING;
    UPDATE controller_jobs SET failures = 1, error = 'deadlock detected'
    FROM live_specs WHERE id = live_spec_id AND catalog_name = ANY (names);
$$;
CREATE VIEW retried AS
SELECT name, dependency_hash LIKE 'flowrules:%' AS new_hash
FROM agent.awake JOIN live_specs ON catalog_name = name ORDER BY 1;

-- Before any Keep, a failure is none of flowrules' business.
SELECT fails('acme/mart', 'acme/calm', 'acme/other');
SELECT catalog_name, action FROM flowrules.sweep();
TABLE retried;

-- After one, the task is woken with a new hash, which is what ends a back-off. No other is.
SELECT turns('acme/s3', 1);
SELECT fails('acme/mart');
SELECT catalog_name, action FROM flowrules.sweep();
TABLE retried;
SELECT story.rest();

-- So is the capture. A sweep that finds neither failing does nothing.
SELECT fails('acme/s3');
SELECT catalog_name, action FROM flowrules.sweep();
TABLE retried;
SELECT story.rest();
SELECT name AS failing FROM story.failing ORDER BY 1;
SELECT count(*) AS swept FROM flowrules.sweep();

-- Nor does one a day after Keep.
SELECT fails('acme/mart');
BEGIN;
UPDATE flowrules.events SET at = at - interval '25 hours';
SELECT count(*) AS swept FROM flowrules.sweep();
ROLLBACK;

-- The third try is the last.
SELECT count(*) AS third FROM flowrules.sweep();
SELECT count(*) AS fourth FROM flowrules.sweep();
