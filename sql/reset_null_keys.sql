\i test/flow/scenes/resets.sql
-- Connectors refuse a key that may be null.  If only inference rules that out, so is the reset.
CREATE VIEW blockers AS
SELECT materialization, kind, field, outcome FROM flowrules.preview_reset('{acme/orders}')
WHERE outcome = 'blocks' ORDER BY 1, 2;
CREATE VIEW errors AS SELECT scope, replace(detail, '. ', E'.\n') AS detail FROM story.errors;

-- The collection's key is declared as string or null, and has always had a value.
CALL scene(ARRAY[story.reads('acme/orders')]);
TABLE blockers;
SELECT story.edit('acme/orders', '{writeSchema,properties,id,type}', '["string", "null"]');
CALL save();
TABLE blockers;
CALL draft_reset();
SELECT story.snapshot(), (story.publish()).status;
TABLE errors;
SELECT * FROM story.changes();
-- The way out works in the same draft.
SELECT story.edit('acme/orders', '{writeSchema,properties,id,default}', '""');
SELECT * FROM story.publish();

-- A groupBy is the table's key instead.  A binding that does not run has no key to refuse.
CALL scene(ARRAY[story.reads('acme/orders')], '{shop!}', story.collection('{shop}'));
CALL add_reader('acme/by-shop', story.reads('acme/orders', group_by => '{id, shop}'));
CALL add_reader('acme/stopped', story.reads('acme/orders', group_by => '{shop}', disable => true));
TABLE blockers;
SELECT detail FROM flowrules.preview_reset('{acme/orders}') WHERE kind = 'key';

-- So a collection's key that may be null blocks no table that has a key of its own.
CALL scene(ARRAY[story.reads('acme/orders', group_by => '{shop}')], '{shop!}', story.collection('{shop!}'));
SELECT story.edit('acme/orders', '{writeSchema,properties,id,type}', '["string", "null"]');
CALL save();
TABLE blockers;

-- The reset is not to blame for a key that could be null before it.
CALL scene(ARRAY[story.reads('acme/orders')], '{shop!}', story.collection('{shop}'));
SELECT story.tenant('other'), story.share('acme/', 'other/') \gset
CALL add_reader('other/by-shop', story.reads('acme/orders', group_by => '{shop}'));
CALL infer_unbuilt('{shop:string|null}');
TABLE blockers;

-- A field that the reset removes altogether blocks once, as a groupBy.
CALL scene(ARRAY[story.reads('acme/orders', group_by => '{shop}')], '{shop!}');
TABLE blockers;

-- What else keeps a key from being null.  The write schema gains these members, and the field is
-- one that every document has had.
CREATE FUNCTION blocks(members json, field text DEFAULT 'shop') RETURNS boolean LANGUAGE sql AS $$
	CALL scene(ARRAY[story.reads('acme/orders', group_by => ARRAY[field])], ARRAY[field || '!']);
	SELECT story.edit('acme/orders', '{writeSchema,allOf}', json_build_array(members));
	CALL save();
	SELECT EXISTS (SELECT FROM blockers WHERE kind = 'key');
$$;
SELECT declared, blocks(members::json) FROM (VALUES
	('required', '{"required": ["shop"], "properties": {"shop": {"type": "string"}}}'),
	('required, or null', '{"required": ["shop"], "properties": {"shop": {"type": ["string", "null"]}}}'),
	('required, of any type', '{"required": ["shop"]}'),
	('required apart from its type',
	 '{"allOf": [{"required": ["shop"]}, {"properties": {"shop": {"type": "string"}}}]}'),
	('required in each alternative',
	 '{"properties": {"shop": {"type": "string"}},
	   "anyOf": [{"required": ["shop"], "properties": {"shop": {}}},
				 {"required": ["shop"], "properties": {"shop": {}}}]}'),
	('required in one alternative',
	 '{"properties": {"shop": {"type": "string"}},
	   "anyOf": [{"required": ["shop"], "properties": {"shop": {}}}, {"properties": {"shop": {}}}]}'),
	('a default', '{"properties": {"shop": {"type": "string", "default": ""}}}'),
	('a default that its type rules out',
	 '{"properties": {"shop": {"allOf": [{"default": 0}, {"type": "string"}]}}}'),
	('the same default in each alternative',
	 '{"properties": {"shop": {"anyOf": [{"default": "a"}, {"default": "a"}]}}}'),
	('two defaults', '{"properties": {"shop": {"anyOf": [{"default": "a"}, {"default": "b"}]}}}')
) cases (declared, members);

-- A nested field needs each object around it, too.
CREATE FUNCTION shop(type json, required json) RETURNS json LANGUAGE sql
RETURN json_build_object('required', required, 'properties', json_build_object('shop',
	story.put('{"required": ["id"], "properties": {"id": {"type": "string"}}}', '{type}', type)));
SELECT parent, blocks(members, 'shop/id') FROM (VALUES
	('a required object', shop('"object"', '["shop"]')),
	('an optional object', shop('"object"', '[]')),
	('an object or null', shop('["object", "null"]', '["shop"]'))
) cases (parent, members);
