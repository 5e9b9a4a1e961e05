-- What other tenants, and resets that are long over, add to a step.  Both hosts have 3,000 tenants.

SELECT run_in_both('CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant(unnest('{acme, other, newco, agency}'::text[]))$$);
SELECT run_in_both($$SELECT story.share(prefix, with_prefix, capability)
	FROM (VALUES ('acme/', 'other/', 'read'), ('acme/', 'newco/', 'read'), ('acme/', 'acme-admins/', 'admin'),
				 ('acme-admins/', 'agency/', 'admin')) grants (prefix, with_prefix, capability)$$);
SELECT run_in_both('CALL bulk.tenants(3000)');

CALL set_sized_scene(0, 1000,
	$$CALL bulk.collections('acme', 1, 3)$$, $$CALL bulk.readers('acme/m', 1, 'acme', 1, 1, 1)$$,
	$$CALL bulk.readers('other/m', {size}, 'acme', 1, 1, 1)$$, $$CALL bulk.draft('acme', 1)$$);
SELECT compare_rollbacks('Tenants: reset, 0 to 1,000 foreign readers', 3, 201,
						 'CALL bulk.submit()', $$count(*) = 1 FROM flowrules._lifts WHERE kind = 'require'$$);

-- The new task excludes the very field whose exclusion the others have on hold.
SELECT run_in_both(statement) FROM unnest(ARRAY[
	'CALL bulk.submit()', 'CALL bulk.commit_reset()', 'CALL flowrules.run_sweep()',
	$$SELECT story.draft('newco/warehouse',
		story.materialization(ARRAY[story.reads('acme/c1', exclude => '{f2}')]), 'task')$$,
	'VACUUM ANALYZE']) statement;
SELECT run('subject', $$SELECT bench.expect('count(DISTINCT materialization) = 1001 FROM flowrules.holds')$$);
SELECT compare_rollbacks('Tenants: new task, 1 to 1,001 foreign holders', 3, 201,
						 $$CALL bulk.submit('task')$$,
						 $$NOT EXISTS (SELECT FROM flowrules.events WHERE catalog_name = 'newco/warehouse'
									   AND action = 'failed')$$);

CREATE PROCEDURE pg_temp.compare_admins(tables integer) LANGUAGE plpgsql AS $$
BEGIN
	CALL set_sized_scene(tables, tables, $q$CALL bulk.collections('acme', {size}, 3)$q$, 'ANALYZE',
		$q$CALL bulk.readers('acme/m', 1, 'acme', {size}, 1)$q$, $q$CALL bulk.draft('acme', {size})$q$);
	PERFORM run('subject', $q$UPDATE drafts SET user_id = bulk.owner('agency')$q$);
	PERFORM compare_rollbacks(format('Tenants: admin through two grants, reset of %s', tables), 2, 41,
							  'CALL bulk.submit()', format('count(*) = %s FROM flowrules._lifts', tables));
END
$$;
CALL pg_temp.compare_admins(1);
CALL pg_temp.compare_admins(500);

CALL set_sized_scene(100, 10000,
	$$CALL bulk.collections('acme', 10000, 3)$$, 'ANALYZE',
	$$CALL bulk.readers('acme/m', 1, 'acme', {size}, 1)$$,
	$$CALL bulk.draft('acme', {size})$$, 'CALL bulk.submit()', 'CALL bulk.commit_reset()', 'ANALYZE',
	$$SELECT bulk.write(ARRAY(
		SELECT (catalog_name, spec_type, bulk.model(3, 2), bulk.built(catalog_name, 3, 2))::bulk.spec
		FROM draft_specs WHERE spec_type = 'collection'), story.user_id('support@estuary.dev'))$$,
	$$CALL bulk.rebuild('acme/m1')$$, 'CALL flowrules.run_sweep()',
	$$SELECT bench.expect('count(*) = {size} FROM flowrules.holds WHERE state = ''restored''')$$);
SELECT compare('Idle sweep: 100 to 10,000 finished resets', 2, 101,
			   $$CALL bench.time_commit('SELECT flowrules.sweep()')$$);
