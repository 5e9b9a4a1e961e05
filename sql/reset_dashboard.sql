\i test/flow/scenes/resets.sql
-- The dashboard's reset drafts a capture and its collections, never a materialization.

CALL scene(ARRAY[story.reads('acme/orders', require => '{"card/expYear": {"castToString" : true}}')],
		   fields => '{card/expYear:integer, _meta/uuid, stale}');
CALL add_reader('acme/audit', story.reads('acme/orders', require => '{"_meta/uuid": {}}', recommended => 'false'));
CALL add_reader('acme/plain', story.reads('acme/orders', recommended => 'false'));
SELECT story.given('acme/mongo', story.capture('source-mongodb', ARRAY[story.writes('acme/orders')]));
SELECT materialization, kind, field, outcome FROM flowrules.preview_reset('{acme/orders}') ORDER BY 1;

-- The reset publishes.  Only the readers that would have refused it are edited.
CALL reset('acme/mongo');
TABLE summary;

-- Each entry is back in the commit that brings its field, before its task is built.
CALL infer_unbuilt('{card/expYear:integer}');
TABLE holds;
SELECT task, require FROM story.bindings WHERE task <> 'acme/mongo';
CALL infer('{_meta/uuid}');
TABLE summary;
TABLE events;

-- What the source no longer has is forgotten, and nothing was copied into a schema.
SELECT story.live('acme/orders')::text LIKE '%stale%' AS remembers_stale,
	   story.get(story.live('acme/orders'), '{writeSchema}')::text
	   = story.get(story.collection(), '{writeSchema}')::text AS same_write_schema;

-- The same on the newer host, whose builds link their collections, by a user who is only an editor.
\set variant newer
\i test/flow/scenes/resets.sql
CALL scene();
SELECT story.open_draft(story.member('editor@acme.example', 'acme/', 'read', '{editor}'));
CALL reset();
CALL infer();
TABLE summary;
TABLE events;
