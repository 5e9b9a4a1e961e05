-- Commits that no rule concerns, on a stock host and with the extension.

SELECT run('subject', 'CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant('acme')$$);

-- "make" gives a validated build, which has the same number in both databases.
CREATE FUNCTION pg_temp.compare_commits(work text, turns integer, make text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	build text := run('baseline', format('SELECT bench.validated(%s)', make));
BEGIN
	PERFORM run('subject', format('SELECT bench.validated(%s)', make));
	PERFORM run_in_both('VACUUM ANALYZE');
	PERFORM compare(work, 1.05, turns, format('CALL bench.commit(%s)', build));
	PERFORM run_in_both(format('SELECT agent.call(''conclude'', %s)', build));
END
$$;

SELECT run_in_both($$SELECT bench.dataflow('acme/small', more_bindings => 4)$$);
SELECT pg_temp.compare_commits('Commit: touch, 5 bindings', 2000,
							   $$agent.load_touch('acme/small/warehouse')$$);

SELECT run_in_both($$SELECT story.edit('acme/small/warehouse', '{bindings,1,backfill}', '1')$$);
SELECT pg_temp.compare_commits('Commit: publication, 5 bindings', 2000, 'agent.load(story.submit())');

SELECT run_in_both($$SELECT story.given('acme/small/source',
	story.capture('source-postgres', ARRAY[story.writes('acme/small/c1')]))$$);
SELECT pg_temp.compare_commits('Commit: touch of a capture', 2000,
							   $$agent.load_touch('acme/small/source')$$);

SELECT run_in_both($$SELECT story.infer('acme/small/c1', '{f2}')$$);
SELECT pg_temp.compare_commits('Commit: new inferred schema', 2000,
							   $$agent.load_controller('acme/small/c1')$$);

SELECT run_in_both($$SELECT bench.dataflow('acme/large', more_bindings => 9999)$$);
SELECT pg_temp.compare_commits('Commit: touch, 10,000 bindings', 21,
							   $$agent.load_touch('acme/large/warehouse')$$);

SELECT run_in_both($$SELECT story.edit('acme/large/warehouse', '{bindings,1,backfill}', '1')$$);
SELECT pg_temp.compare_commits('Commit: publication, 10,000 bindings', 21,
							   'agent.load(story.submit())');
