\i test/flow/scenes/resets.sql
-- A blocker still refuses the reset, and one added error names the reader and the way out.
CREATE VIEW errors AS SELECT scope, replace(detail, '. ', E'.\n') AS detail FROM story.errors;

-- Lifting a groupBy field would re-key the table.
CALL scene(fields => '{total:number, tax_id, shop_id!}');
CALL add_reader('acme/by-shop', story.reads('acme/orders', group_by => '{shop_id}', recommended => 'false'));
SELECT materialization, kind, field, outcome FROM flowrules.preview_reset('{acme/orders}') ORDER BY 1, 2;
CALL draft_reset();
SELECT story.snapshot(), (story.publish()).status;
TABLE errors;
SELECT * FROM story.changes();
TABLE holds;
-- The way out works.
SELECT story.edit('acme/orders', '{writeSchema,properties,shop_id}', '{"type": "string", "default": ""}');
CALL save();
SELECT * FROM summary WHERE task = 'acme/by-shop';

-- The draft itself removes the field from the schema, and inference never knew it.
CALL scene(ARRAY[story.reads('acme/orders', require => '{"total": {}}')],
		   collection => story.collection('{total:number}', inferred => false));
SELECT story.draft('acme/orders', story.put(story.collection(inferred => false), '{reset}', 'true'));
SELECT * FROM story.publish();
SELECT story.draft('acme/orders', story.put(story.collection(), '{reset}', 'true'));
SELECT status FROM story.publish();
TABLE errors;

-- Whichever member of the model gave the field, taking it out is no work of the reset's.
CREATE FUNCTION reset_without(member text[], value json, field text) RETURNS text LANGUAGE sql AS $$
	CALL start_afresh();
	SELECT story.given('acme/orders', story.put(story.collection('{total:number}'), member, value));
	CALL add_reader('acme/warehouse', story.reads('acme/orders', require => json_build_object(field, '{}'::json)));
	CALL draft_reset();
	SELECT story.edit('acme/orders', member, story.collection('{total:number}') #> member);
	SELECT story.publish();
	SELECT detail FROM errors WHERE scope LIKE 'flow://collection/%';
$$;
SELECT reset_without('{writeSchema,properties,shop}', '{"type": "string"}', 'shop');
SELECT reset_without('{readSchema,properties}', '{"shop": {"type": "string"}}', 'shop');
SELECT reset_without('{projections}', '{"amount": "/total"}', 'amount');

-- One reader for each policy.  Only abort blocks.
CALL scene(policy => 'abort');
CALL add_reader('acme/backfill', orders('backfill'));
CALL add_reader('acme/binding', orders('disableBinding'));
CALL add_reader('acme/task', orders('disableTask'));
CALL draft_reset();
SELECT story.snapshot(), (story.publish()).status;
TABLE errors;
SELECT * FROM story.changes();
-- Raising the counter is consent, and every reader backfills once.
CALL edit('{bindings,0,backfill}', '1');
CALL save();
CALL infer();
SELECT * FROM summary WHERE what <> 'hold';

-- Several blockers of one collection share one error.  Another tenant's reader is not named.
CALL scene(ARRAY[story.reads('acme/orders', policy => 'abort')], '{total:number, tax_id!}');
CALL add_reader('acme/by-total', story.reads('acme/orders', group_by => '{tax_id}'));
SELECT story.tenant('beta'), story.share('acme/', 'beta/');
CALL add_reader('beta/lake', orders('abort'));
CALL draft_reset();
SELECT status FROM story.test();
SELECT * FROM errors WHERE scope LIKE 'flow://collection/%';

-- It names ten, and counts the rest.
CREATE FUNCTION tables(count integer) RETURNS json[] LANGUAGE sql
RETURN ARRAY(SELECT story.reads('acme/orders', into_table => 't' || n) FROM generate_series(1, count) n);
CALL scene(tables(12), policy => 'abort');
CALL draft_reset();
SELECT status FROM story.test();
SELECT regexp_count(detail, 'blocks the reset') AS named, split_part(detail, E'\n', -1) AS last_line
FROM errors WHERE scope LIKE 'flow://collection/%';

-- Nothing can refuse a controller's reset.  A binding with a blocker fails to build, as on a
-- stock host, but for that one reason.
CALL scene(ARRAY[story.reads('acme/orders', require => '{"total": {}}', group_by => '{tax_id}')],
		   '{total:number, tax_id!}');
CALL add_reader('acme/strict', story.reads('acme/orders', require => '{"total": {}}', policy => 'abort'));
CALL reset_by_controller();
TABLE summary;
TABLE reasons;
-- The ways out work.  The key has changed, so for abort that is another policy.
SELECT story.edit('acme/strict', '{bindings,0,onIncompatibleSchemaChange}', '"backfill"');
CALL edit('{bindings,0,fields,groupBy}', NULL);
CALL save();
TABLE holds;

-- A failure that has nothing to do with a blocker gets no added error.
CALL scene();
CALL draft_reset();
SELECT story.draft('acme/broken', story.materialization(ARRAY[story.reads('acme/nowhere')])), (story.publish()).status;
TABLE errors;

-- A disabled binding blocks nothing, whatever it groups by.
CALL scene(ARRAY[story.reads('acme/orders', group_by => '{total}', disable => true),
				 story.reads('acme/orders', into_table => 'running')]);
CALL reset();
TABLE reasons;
