-- Large commits that no rule concerns, on a stock host and with the extension.

SELECT run('subject', 'CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant('acme')$$);

SELECT run_in_both($$SELECT bench.dataflow('acme/large', more_bindings => 9999)$$);
SELECT compare_commits('Stand-in: touch, 10,000 bindings', 1.05, 41,
					   $$agent.load_touch('acme/large/warehouse')$$);

SELECT run_in_both($$SELECT story.edit('acme/large/warehouse', '{bindings,1,backfill}', '1')$$);
SELECT compare_commits('Stand-in: publication, 10,000 bindings', 1.05, 41,
					   'agent.load(story.submit())');
