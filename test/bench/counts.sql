-- What must not grow at all: a task's history, and the transaction ids of a commit.

SELECT run_in_both('CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant(unnest('{acme, other}'::text[]))$$);
SELECT run_in_both($$SELECT story.share('acme/', 'other/')$$);

CREATE FUNCTION pg_temp.history_rows() RETURNS integer
RETURN run('subject', $$SELECT count(*) FROM story.history WHERE name = 'acme/flow/warehouse'$$)::integer;

-- Each collection's controller commits its own return, and the task's controller builds them.
SELECT run('subject', statement) FROM unnest(ARRAY[
	$$SELECT bench.dataflow('acme/flow', collections => 300)$$,
	$$SELECT story.draft_reset('acme/flow/c' || n) FROM generate_series(1, 300) n$$,
	'SELECT story.publish()', 'SELECT story.rest()',
	$$SELECT bench.expect('count(*) = 300 FROM flowrules.holds WHERE state = ''held''')$$]) statement;
SELECT pg_temp.history_rows() AS rows_before \gset
SELECT run('subject', statement) FROM unnest(ARRAY[
	$$SELECT story.infer('acme/flow/c' || n, '{f1}') FROM generate_series(1, 300) n$$,
	'SELECT story.rest()', $$SELECT bench.expect('bench.states() = ''restored''')$$]) statement;
INSERT INTO results (work, baseline, measured, unit, goal)
VALUES ('History: before and after 300 returns', :rows_before, pg_temp.history_rows(), 'rows', 1);

CREATE FUNCTION pg_temp.compare_ids(work text, statement text, outcome text) RETURNS void
RETURN compare(work, 1, 3, format('CALL bench.count_ids(%L, %L)', statement, outcome), unit => 'ids');

CALL set_sized_scene(15, 1500,
	$$CALL bulk.collections('acme', 1, 2)$$, $$CALL bulk.readers('other/m', {size}, 'acme', 1, 1, 1)$$);
SELECT pg_temp.compare_ids('Transaction ids: 15 to 1,500 readers',
						   $$CALL bulk.infer('acme/c1', NULL)$$, $$bench.states() = 'held kept'$$);

CALL set_sized_scene(10, 100,
	$$SELECT story.given('acme/logs', story.collection())$$,
	$$SELECT story.draft('acme/s' || n, story.capture('source-s3',
		ARRAY[story.writes('acme/logs', 'bucket/a/'), story.writes('acme/logs', 'bucket/b/')],
		config => '{"bucket": "bucket"}', auto_discover => '{}'))
	  FROM generate_series(1, {size}) n$$,
	$$SELECT set_config('bench.build', bench.validated(agent.load(story.submit()))::text, false)$$);
SELECT pg_temp.compare_ids('Transaction ids: 10 to 100 file sources',
						   $$SELECT agent.write(current_setting('bench.build')::integer)$$,
						   $$count(*) >= 10 FROM flowrules._gates WHERE state = 'closed'$$);
