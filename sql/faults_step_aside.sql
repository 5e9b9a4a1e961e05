\i test/flow/concurrency/faults.sql
-- When a write of Prepare, Undo, Gate or Review fails, the rule takes back all its writes, logs
-- the error and lets the client go on.  Only 40001 and a cancel (57014) reach the client.  A broken
-- log cannot be told of itself.

-- Prepare.
CALL race.dataflow();
CALL race.draft_reset();
SELECT * FROM race.try_faults(
    '{draft_specs, flowrules._draft_edits, flowrules._lifts, flowrules.events}',
    'SELECT story.submit()');

-- The agent answers the four publications that were queued, as in stock Flow.
SELECT * FROM agent.run_publications();

-- Undo.  The dry run ends all the same, and its lifts stay on record.
CREATE PROCEDURE stage_dry_run() LANGUAGE sql AS $$
    SELECT agent.finish(build) FROM agent.builds WHERE step <> 'ended';
    SELECT agent.validate(agent.load(story.submit(dry_run => true)));
$$;
SELECT * FROM race.try_faults(
    '{draft_specs, flowrules._draft_edits, flowrules.events}',
    $$SELECT agent.commit(agent.build_of('acme/orders'))$$,
    beforehand => 'CALL stage_dry_run()', faults => '{40001, cancel, error}');

-- So the next sweep does what Undo could not.
SELECT name FROM story.drafts;
SELECT action FROM flowrules.sweep();
SELECT name FROM story.drafts;

-- Review.  The draft is then as the discover made it.
CALL race.file_source();
SELECT * FROM race.try_faults(
    '{draft_specs, flowrules.events}', $$SELECT story.discover('acme/files')$$,
    beforehand => $$SELECT story.draft_live('acme/files')$$, faults => '{40001, cancel, error}');
SELECT resource FROM story.bindings_of(story.drafted('acme/files'));

-- Gate, when it closes at a commit.
CREATE PROCEDURE stage_capture() LANGUAGE sql AS $$
    CALL race.file_source();
    SELECT story.edit('acme/files', '{interval}', '"5m"');
    SELECT agent.validate(agent.load(story.submit()));
$$;
SELECT * FROM race.try_faults(
    '{publication_specs, controller_jobs, flowrules._gates, flowrules.events}',
    $$SELECT agent.call('write', agent.build_of('acme/files'), 'REPEATABLE READ')$$,
    beforehand => 'CALL stage_capture()', faults => '{40001, cancel, error}');

-- Gate, when it cannot read its table.  A capture and its controller's status are stored as written.
CALL race.file_source();
ALTER TABLE flowrules._gates RENAME TO misplaced;
SELECT story.edit('acme/files', '{interval}', '"5m"');
SELECT * FROM race.observe('SELECT story.publish()');
SELECT * FROM race.observe($$SELECT story.edit_status('acme/files', '{auto_discover}', '{}')$$);
SELECT story.status('acme/files') -> 'auto_discover' AS auto_discover;
