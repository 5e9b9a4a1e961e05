\i test/flow/scenes/reset_users.sql
-- Each record of an entry repeats its binding's resource.  A short spec must not fill the tables.

CREATE FUNCTION fields(count integer) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT 'f' || generate_series(1, count));

CREATE FUNCTION held(count integer) RETURNS json LANGUAGE sql
RETURN (SELECT json_build_object('require', json_object_agg(field, '{}'::json))
		FROM unnest(fields(count)) field);

CREATE PROCEDURE lengthen(bytes integer) LANGUAGE sql AS $$
	CALL edit('{bindings,0,resource,note}', to_json(repeat('x', bytes)));
$$;

CREATE VIEW records AS
SELECT (SELECT count(*) FROM flowrules.holds WHERE closed_at IS NULL) AS holds,
	   (SELECT count(*) FROM flowrules._lifts) AS lifts,
	   (SELECT count(*) FROM flowrules._owed) AS owed,
	   length(story.live('acme/warehouse')::text) > 200000 AS is_long;

-- 200 entries are taken at their word, each with 200 kB of resource.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL edit('{bindings,0,resource,_meta,held}', held(200));
CALL lengthen(200000);
SELECT answer('draft', dry_run => false);
TABLE records;

-- With a short resource they are held.  It cannot then grow.
CALL lengthen(10);
CALL save();
CALL lengthen(200000);
SELECT answer('draft', dry_run => false);
TABLE records;

-- If that was submitted during a pause, its commit is refused.
CALL pause();
SELECT story.submit() AS save \gset
CALL resume();
SELECT status FROM story.await(:'save');
TABLE records;

-- A pause refuses no commit.  It keeps the earlier model in place of what it would owe.
CALL pause();
CALL edit('{bindings,0,resource,table}', '"renamed"');
CALL save();
TABLE records;
CALL resume();

-- After a reset they have no grounds, and Prepare would record each that it moves to "fields".
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL reset();
CALL edit('{bindings,0,resource,_meta,held}', held(200));
CALL lengthen(200000);
SELECT answer('draft', dry_run => true);
TABLE records;

-- Entries whose fields exist take no room.
CALL scene(ARRAY[story.reads('acme/orders')], fields(200));
CALL edit('{bindings,0,fields,require}', held(200) -> 'require');
CALL lengthen(200000);
CALL save();
TABLE records;

-- Nor do those that flowrules leaves alone: the agent deletes these exclusions, as on a stock host.
CALL scene(ARRAY[story.reads('acme/orders', exclude => fields(200))], fields(200));
CALL act(flowrules.set_mode('acme/', 'off')::text);
CALL lengthen(200000);
CALL save();
CALL reset();
TABLE records;
CALL act(flowrules.set_mode('acme/', NULL)::text);

-- A draft is tested with one table name after another.  Only its latest lifts are remembered.
CALL scene(ARRAY[story.reads('acme/orders', held(100) -> 'require')], fields(100));
CALL draft_reset();
CALL lengthen(200000);
SELECT (story.test()).status, story.edit('acme/warehouse', '{bindings,0,resource,table}', to_json(name))
FROM unnest(fields(3)) name;
TABLE records;

-- Two resets take a task past the limit, since neither does alone.  It can still be built, even
-- with an exclusion that has a parent.
CREATE FUNCTION with_customer() RETURNS json LANGUAGE sql
RETURN story.put(story.collection(), '{writeSchema,properties,customer}', '{}');

CALL scene(ARRAY[story.reads('acme/orders')], fields(100) || '{customer/iban}', with_customer());
CALL add_collection('acme/refunds', fields(100) || '{customer/iban}', with_customer());
SELECT story.given('other/warehouse', story.materialization(array_agg(story.put(
	story.reads(name, held(100) -> 'require', '{customer/iban}'),
	'{resource,note}', to_json(repeat('x', 200000))))))
FROM unnest('{acme/orders, acme/refunds}'::text[]) name;
CALL reset('acme/orders');
SELECT outcome FROM flowrules.preview_reset('{acme/refunds}') WHERE outcome <> 'held';
CALL reset('acme/refunds');
CALL infer('{customer/name}');
SELECT story.touch('other/warehouse');
TABLE records;
