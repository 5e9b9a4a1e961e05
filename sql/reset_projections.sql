\i test/flow/scenes/reset_users.sql
-- The dashboard's Rename writes a projection into the collection.  A reset must not delete it.

CREATE VIEW projections AS
SELECT story.get(story.live('acme/orders'), '{projections}') AS in_the_model,
	   (SELECT string_agg(field || ': ' || state, ', ' ORDER BY id) FROM flowrules.holds
		WHERE kind = 'projection' AND materialization IS NULL) AS holds;

CREATE PROCEDURE renamed(require json DEFAULT NULL, projections json DEFAULT '{"amount":"/total"}')
LANGUAGE sql AS $$
	CALL scene(ARRAY[story.reads('acme/orders')]);
	SELECT story.edit('acme/orders', '{projections}', projections);
	CALL edit('{bindings,0}', story.reads('acme/orders', require, '{total}'));
	CALL edit('{bindings,0,backfill}', '1');
	CALL save();
	SELECT agent.transact('DELETE FROM agent.committed');
$$;

-- The table has amount, and never total.
CALL renamed();
CALL draft_reset();
CALL test_then_save();
TABLE projections;
SELECT latest_word('acme/orders');
CALL infer('{tax_id}');
CALL act(story.touch('acme/orders'));
TABLE projections;
CALL infer();
TABLE projections;
TABLE summary;

-- A requirement of the new name is held like any other, in another tenant too.
CALL renamed('{"amount": {"DDL" :  "money"}}');
CALL add_reader('other/warehouse', story.reads('acme/orders', '{"amount":{}}', '{total}'));
CALL draft_reset();
CALL test_then_save();
CALL infer('{tax_id}');
CALL infer();
TABLE summary;

-- A controller's reset, with the long form of a projection and a name that needs escapes.
CALL renamed('{"a\"b":{}}', '{"a\"b":{"location":"/total"},"tax":"/tax_id"}');
CALL reset_by_controller();
TABLE projections;
SELECT kind, field, state FROM holds WHERE kind = 'require';
CALL infer();
TABLE ending;

-- During the hold, the user may point it elsewhere, or remove it.  The history quotes it then.
CALL renamed();
CALL reset();
CALL act(story.edit('acme/orders', '{projections,amount}', '"/id"'));
CALL test_then_save();
CALL infer();
TABLE projections;

CALL renamed();
CALL reset();
CALL act(story.edit('acme/orders', '{projections}', NULL));
CALL test_then_save();
SELECT latest_word('acme/orders');
CALL infer();
TABLE projections;

-- A file that still has it may be published during the hold.
CALL renamed();
CALL reset();
CALL act(story.draft('acme/orders', story.collection(projections => '{"amount":"/total"}')));
CALL test_then_save();
TABLE projections;

-- The reset comes from files.
CALL renamed('{"amount":{}}');
CALL act(story.draft('acme/orders', story.put(story.collection(projections => '{"amount":"/total"}'),
											  '{reset}', 'true')));
CALL draft_file(ARRAY[story.reads('acme/orders', '{"amount":{}}', '{total}')]);
CALL test_then_save();
CALL infer('{total:number}');
TABLE ending;

-- The user's own publication brings the location back, with the task in its draft.
CALL renamed('{"amount":{}}');
CALL reset();
CALL act(story.infer('acme/orders', '{total:number}'), story.draft_live('acme/orders'));
CALL edit_host();
CALL test_then_save();
TABLE ending;

-- An editor of the collection outlasts the agent's deleting the projection again.
CALL renamed();
CALL reset();
CALL act(story.edit('acme/orders', '{projections,key}', '"/id"'), story.touch('acme/orders'));
CALL test_then_save();
TABLE projections;

-- Under a closed schema the agent keeps the projection, as one that cannot exist.
CALL scene(ARRAY[story.reads('acme/orders', '{"amount":{}}')], '{total}',
		   story.collection('{total}', projections => '{"amount":"/total"}'));
CALL reset();
CALL infer('{note}');
SELECT kind, field, state FROM holds;
CALL infer('{total}');
TABLE ending;

-- A second reset keeps the location that the projection has by then.
CALL renamed();
CALL reset();
CALL infer();
CALL act(story.edit('acme/orders', '{projections,amount}', '"/tax_id"'));
CALL save();
CALL reset();
TABLE projections;

-- While a reset is built, its draft gets a location with a null character.  The agent has never
-- seen that, so the one that was published before is kept.
CALL renamed();
CALL draft_reset();
SELECT agent.load(story.submit()) AS build \gset
CALL act(story.edit('acme/orders', '{projections,amount}', '"/to\u0000tal"'), agent.finish(:build));
TABLE projections;

-- A second reset leaves the model as it was, and is in no draft by its commit.  Readers still follow.
CALL renamed();
CALL reset();
CALL add_reader('other/warehouse', story.reads('acme/orders'));
CALL draft_reset();
SELECT agent.load(story.submit()) AS build \gset
CALL act(story.undraft('acme/orders'), agent.finish(:build));
CALL rest();
SELECT backfill FROM story.running WHERE task = 'other/warehouse';

-- The source renames its column to that very name.  No schema can be published until a sweep.
CALL renamed('{"amount":{}}');
CALL reset();
CALL infer('{amount:number}');
SELECT name FROM story.failing;
CALL sweep();
TABLE projections;
SELECT history_quotes('"amount":"/total"', 'acme/orders');
TABLE ending;

-- A projection that only repeats its location's name collides with nothing.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL act(story.edit('acme/orders', '{projections}', '{"total":"/total"}'));
CALL save();
CALL reset();
CALL infer();
TABLE projections;

-- If the fields after a reset cannot be predicted, the preview does not guess.
CALL renamed();
UPDATE live_specs SET spec = story.put(spec, '{writeSchema,$ref}', '"#/nowhere"')
WHERE catalog_name = 'acme/orders';
SELECT field, outcome FROM flowrules.preview_reset('{acme/orders}') WHERE kind = 'projection';

-- release() takes the collection's name.  The agent then deletes the projection, as on stock.
CALL renamed();
CALL reset();
SELECT flowrules.release('acme/orders', 'amount');
SELECT latest_word('acme/orders');
CALL act(story.touch('acme/orders'));
TABLE projections;

-- Mode observe only logs.
CALL renamed();
SELECT flowrules.set_mode('acme/orders', 'observe') \gset
CALL reset();
TABLE projections;
SELECT action, field, observed FROM events WHERE name = 'acme/orders' AND field IS NOT NULL;
SELECT flowrules.set_mode('acme/orders', 'enforce') \gset

-- The new name is excluded.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{amount}')], '{total}',
		   story.collection('{total}', projections => '{"amount":"/total"}'));
CALL act(story.edit('acme/orders', '{writeSchema,properties,total}', NULL));
CALL save();
CALL reset();
CALL infer('{note}');
CALL infer('{total}');
SELECT exclude, bool_or('amount' = ANY (selected)) AS ever_selected
FROM story.bindings, story.builds GROUP BY 1;

-- While a rename is kept, the model's own copy of the inferred schema names its location.  The
-- dashboard's validator needs that.  No build has it.
CREATE VIEW named AS
SELECT story.get(spec, '{readSchema,$defs,flow://inferred-schema,properties,total}') AS in_the_model,
	   (SELECT count(*) FROM story.fields WHERE field = 'total' AND "exists" <> 'CANNOT') AS built
FROM live_specs WHERE catalog_name = 'acme/orders';
CALL renamed();
CALL reset();
TABLE named;
CALL infer('{note}');
TABLE named;
CALL act(story.touch('acme/orders'));
TABLE named;

-- The user declares a field of the new name during the hold, so the rename cannot go back.
CALL renamed();
CALL reset();
CALL act(story.edit('acme/orders', '{writeSchema,properties,amount}', '{"type": "string"}'));
CALL save();
TABLE projections;

-- A colliding schema that has only been inferred is the sweep's to find, not any commit's.
CALL renamed();
CALL reset();
SELECT agent.load_touch('acme/orders') AS build \gset
SELECT agent.validate(:build), story.infer('acme/orders', '{amount, total}'), agent.commit(:build);
TABLE projections;

-- A schema admits the location before it names it, so the rows of that time lack the required column.
CALL renamed('{"amount": {}}');
CALL reset();
CALL act(story.infer_schema('acme/orders', json_build_object(
	'type', 'object', 'required', '["id"]'::json, 'properties', '{"id": {"type": "string"}}'::json,
	'x-collection-generation-id', story.generation('acme/orders'))));
CALL rest();
CALL infer();
SELECT action, field FROM flowrules.events WHERE action = 'backfilled';

-- Unlike release(), detach() leaves the projection in the model.
CALL renamed();
CALL reset();
SELECT flowrules.detach(force => true);
TABLE projections;
