-- Large and hostile work, and plain submissions, beside the stock host.

SELECT run('subject', 'CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant(unnest('{acme, other}'::text[]))$$);

-- Runs a statement once in a new backend of each database, for its time and its peak of memory.
CREATE PROCEDURE pg_temp.once(work text, statement text, most_ms numeric, most_mb numeric,
							  memory_ratio numeric DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	database text;
	ms float[];
	mb float[];
BEGIN
	FOREACH database IN ARRAY '{baseline, subject}'::text[] LOOP
		PERFORM dblink_disconnect(database);
		ms := ms || run(database, format('SELECT bench.time(%L)', statement))::float;
		mb := mb || run(database, 'SELECT bench.private_peak()')::float;
	END LOOP;
	INSERT INTO results (work, baseline, measured, unit, goal, most)
	VALUES (work, ms[1], ms[2], 'ms', NULL, most_ms), (work, mb[1], mb[2], 'MB', memory_ratio, most_mb);
END
$$;

CALL set_scene($$CALL bulk.collections('acme', 40, 2)$$, $$CALL bulk.readers('acme/m', 1, 'acme', 40, 1)$$,
			   $$CALL bulk.draft('acme', 40)$$, 'CALL bulk.nest_schemas()');
CALL pg_temp.once('Load: Test of 40 nested schemas', 'CALL bulk.submit(dry_run => true)', 2000, 256);
CALL pg_temp.once('Load: its Undo', $$CALL bulk.finish('buildFailed')$$, 2000, 256);

CALL set_scene($$CALL bulk.collections('acme', 40, 2)$$, $$CALL bulk.draft('acme', 40, false)$$,
			   $$UPDATE draft_specs SET spec = (left(spec::text, -1) || repeat(' ', 5000000) || '}')::json$$);
CALL pg_temp.once('Load: draft of 40 specs of 20 MB', 'CALL bulk.submit()', NULL, 256);

CALL set_scene($$CALL bulk.collections('acme', 5000, 200)$$, 'ANALYZE',
			   $$CALL bulk.readers('acme/m', 1, 'acme', 5000, 2)$$, $$CALL bulk.draft('acme', 5000)$$);
CALL pg_temp.once('Load: reset of 5,000 tables, Prepare', 'CALL bulk.submit()', NULL, 256);
CALL pg_temp.once('Load: its commit', 'CALL bulk.commit_reset(); SET CONSTRAINTS ALL IMMEDIATE', NULL, 256);

CALL set_scene($$CALL bulk.collections('acme', 1, 2)$$, $$CALL bulk.readers('other/m', 5000, 'acme', 1, 1, 1)$$);
CALL pg_temp.once('Load: reset under 5,000 readers',
				  $$CALL bulk.infer('acme/c1', NULL); SET CONSTRAINTS ALL IMMEDIATE$$, NULL, 256);

CALL set_scene($$CALL bulk.collections('acme', 50000, 12)$$);
CALL pg_temp.once('Load: UPDATE of 50,000 specs', 'UPDATE live_specs SET spec = spec', NULL, NULL, 1.2);

CALL set_scene('CALL bulk.tenants(3000)', $$CALL bulk.collections('acme', 1, 2)$$,
			   $$CALL bulk.readers('acme/m', 1, 'acme', 1, 1)$$, $$CALL bulk.draft('acme', 1, false)$$,
			   $$SELECT story.draft_live('acme/m1', 'task')$$);
SELECT compare('Submit: a collection, 3,000 tenants', 1.5, 1000, $$CALL bench.time_commit('CALL bulk.submit()')$$);
SELECT compare('Submit: a materialization', 1.5, 1000, $$CALL bench.time_commit('CALL bulk.submit(''task'')')$$);
SELECT run_in_both($$UPDATE drafts SET user_id = story.user_id('support@estuary.dev')$$);
SELECT compare('Submit: as a support user', 1.5, 1000, $$CALL bench.time_commit('CALL bulk.submit()')$$);

-- From here on both databases have the extension.
SELECT run('baseline', 'CREATE EXTENSION flowrules');

CALL set_scene($$CALL bulk.collections('acme', 1, 2)$$, $$CALL bulk.readers('acme/m', 1, 'acme', 1, 1)$$,
			   $$CALL bulk.draft('acme', 1)$$, 'CALL bulk.submit()');
SELECT run('subject', 'CALL bulk.old_publications(500000)'), run('subject', 'VACUUM ANALYZE publications');
SELECT compare_rollbacks('Publications: few to 500,000: Settle, reset', 1.5, 201,
						 'CALL bulk.commit_reset()', $$bench.states() = 'held'$$);
