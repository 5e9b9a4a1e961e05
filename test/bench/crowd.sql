-- A reset and a return among 100,000 live specs and 500,000 events, against 200 and a thousand.

SELECT run_in_both('CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant('acme')$$);
SELECT run_in_both($$SELECT bench.dataflow('acme/flow', fields => 2)$$);

-- Pairs of a collection and its reader, with their edges and history, and five events a spec.
SELECT run(database, format($$
	SET session_replication_role = replica;
	INSERT INTO live_specs (catalog_name, spec_type, spec, built_spec)
	SELECT 'crowd' || n || '/' || l.spec_type, l.spec_type, l.spec, '{}'
	FROM generate_series(1, %1$s / 2) n, live_specs l
	WHERE l.catalog_name IN ('acme/flow/c1', 'acme/flow/warehouse');
	INSERT INTO live_spec_flows
	SELECT c.id, m.id, 'materialization'
	FROM live_specs c JOIN live_specs m ON m.catalog_name = replace(c.catalog_name, '/collection', '/materialization')
	WHERE c.catalog_name LIKE 'crowd%%/collection';
	INSERT INTO publication_specs (live_spec_id, pub_id, spec, spec_type, user_id)
	SELECT id, last_pub_id, spec, spec_type, story.user_id('owner@acme.example')
	FROM live_specs WHERE catalog_name LIKE 'crowd%%';
	INSERT INTO flowrules.events (catalog_name, action, detail)
	SELECT catalog_name, 'restored', 'An event of long ago.'
	FROM live_specs, generate_series(1, 5) WHERE catalog_name LIKE 'crowd%%';
	RESET session_replication_role$$, specs))
FROM (VALUES ('baseline', 200), ('subject', 100000)) sizes (database, specs);

SELECT compare_resets('Crowd: 200 to 100,000 specs', 1.5, 201);
