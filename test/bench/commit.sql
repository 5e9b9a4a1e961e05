-- Small commits that no rule concerns, without and with the extension.  The stand-in's take a
-- fraction of the real agent's time, so they show what is added, and have no goal.

SELECT run('subject', 'CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant('acme')$$);

-- Another tenant has an open hold and a tested reset, since empty tables would be quicker to search.
SELECT run_in_both($$SELECT story.tenant('other')$$);
SELECT run_in_both($$SELECT bench.dataflow('other/held')$$);
SELECT run_in_both($$SELECT story.draft_reset('other/held/c1', 'saved')$$);
SELECT run_in_both($$SELECT story.publish('saved')$$);
SELECT run_in_both($$SELECT bench.dataflow('other/tested')$$);
SELECT run_in_both($$SELECT story.draft_reset('other/tested/c1', 'tested')$$);
SELECT run_in_both($$SELECT story.test('tested')$$);
SELECT run('subject', $q$SELECT bench.expect($$bench.states() = 'held'$$)$q$);

SELECT run_in_both($$SELECT bench.dataflow('acme/small', more_bindings => 4)$$);
SELECT compare_commits('Stand-in: touch, 5 bindings', NULL, 1000,
					   $$agent.load_touch('acme/small/warehouse')$$);

SELECT run_in_both($$SELECT story.edit('acme/small/warehouse', '{bindings,1,backfill}', '1')$$);
SELECT compare_commits('Stand-in: publication, 5 bindings', NULL, 1000, 'agent.load(story.submit())');

SELECT run_in_both($$SELECT story.given('acme/small/source',
	story.capture('source-postgres', ARRAY[story.writes('acme/small/c1')]))$$);
SELECT compare_commits('Stand-in: touch of a capture', NULL, 1000,
					   $$agent.load_touch('acme/small/source')$$);

SELECT run_in_both($$SELECT story.infer('acme/small/c1', '{f2}')$$);
SELECT compare_commits('Stand-in: new inferred schema', NULL, 1000,
					   $$agent.load_controller('acme/small/c1')$$);

SELECT run_in_both($$SELECT story.given('acme/small/source', story.capture('source-postgres',
	ARRAY[story.writes('acme/small/c1')], auto_discover => '{}'))$$);
SELECT compare(format('Controller: status of a %s, %s', task, seen), goal, 2000,
			   format('CALL bench.end_run(%L, %L)', name, as_client))
FROM (VALUES ('reader', 'acme/small/warehouse'), ('capture', 'acme/small/source')) tasks (task, name),
	 (VALUES ('from a client', true, 1.05), ('in the server', false, NULL)) ways (seen, as_client, goal);
