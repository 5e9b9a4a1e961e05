\i test/flow/scenes/reset_users.sql
-- What preview_reset() says of a capture's collections, their projections and their readers.

CALL scene(ARRAY[orders('disableBinding')]);
CALL add_collection('acme/users', '{email}');
CALL add_reader('other/warehouse', story.reads('acme/users', '{"email":{}}', policy => 'disableTask'));
CALL act(story.edit('acme/orders', '{projections}', '{"amount":"/total","key":"/id"}'));
CALL save();
CALL act(story.given('acme/source', story.capture('source-mongodb',
			ARRAY[story.writes('acme/orders'), story.writes('acme/users')])),
		 story.given('acme/by_total', story.put(story.derived('acme/orders'),
			'{derive,transforms,0,shuffle}', '{"key":["/total","/id"]}')));

SELECT materialization, collection, kind, field, outcome
FROM flowrules.preview_reset('{acme/source, acme/orders}') ORDER BY 2, 1, 3;
SELECT detail FROM flowrules.preview_reset('{acme/source}')
WHERE outcome IN ('disables', 'blocks') ORDER BY 1;

-- In another mode it answers the same, and says so.
SELECT flowrules.set_mode('other/', 'observe') \gset
SELECT outcome, detail FROM flowrules.preview_reset('{acme/users}');
