-- Catching up after a pause, with ten times the bindings or the holds.

SELECT run_in_both('CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant(unnest('{acme, other}'::text[]))$$);
SELECT run_in_both($$SELECT story.share('acme/', 'other/')$$);

-- The fields of every table come back during the pause.
CALL set_sized_scene(100, 1000,
	$$CALL bulk.collections('acme', {size}, 20)$$, 'ANALYZE',
	$$CALL bulk.readers('acme/m', 1, 'acme', {size}, 2)$$,
	$$CALL bulk.draft('acme', {size})$$, 'CALL bulk.submit()', 'CALL bulk.commit_reset()',
	'SELECT flowrules.pause()', $$CALL bulk.infer_each('acme', {size}, 20)$$, 'SELECT flowrules.resume()');
SELECT compare_rollbacks('Pause: 100 to 1,000 tables: Sweep', 12, 5,
						 'SELECT flowrules.sweep()', $$bench.states() = 'returning'$$);

-- So do the many fields of one table.
CALL set_sized_scene(100, 1000,
	$$CALL bulk.collections('acme', 1, {size})$$, $$CALL bulk.readers('acme/m', 1, 'acme', 1, {size})$$,
	$$CALL bulk.draft('acme', 1)$$, 'CALL bulk.submit()', 'CALL bulk.commit_reset()',
	'SELECT flowrules.pause()', $$CALL bulk.infer('acme/c1', {size})$$, 'SELECT flowrules.resume()');
SELECT compare_rollbacks('Pause: 100 to 1,000 holds: Sweep', 12, 11,
						 'SELECT flowrules.sweep()', $$bench.states() = 'returning'$$);

-- Another tenant's reader renames all its tables, and catches up inside a collection's commit.
CALL set_sized_scene(1000, 10000,
	$$CALL bulk.collections('acme', {size}, 3)$$, 'ANALYZE',
	$$CALL bulk.readers('other/m', 1, 'acme', {size}, 1)$$,
	$$CALL bulk.draft('acme', 1)$$, 'CALL bulk.submit()', 'CALL bulk.commit_reset()',
	'SELECT flowrules.pause()',
	$$SELECT bulk.write(ARRAY[(catalog_name, spec_type, regexp_replace(spec::text, '"t(\d)', '"new\1', 'g'),
							   built_spec)::bulk.spec], bulk.owner('other'))
	  FROM live_specs WHERE catalog_name = 'other/m1'$$,
	'SELECT flowrules.resume()');
SELECT compare_rollbacks('Pause: 1,000 to 10,000 renamed tables: Settle', 12, 11,
						 $$CALL bulk.infer('acme/c1', 3)$$, $$bench.states() ~ 'returning'$$);
