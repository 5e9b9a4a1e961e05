\i test/flow/scenes/resets.sql
-- The owner of a spec reads in its history why it changed.
CREATE VIEW newest_row AS
SELECT p.spec::text = l.spec::text AS has_stored_bytes, p.pub_id = l.last_pub_id AS has_its_id
FROM live_specs l JOIN publication_specs p ON p.live_spec_id = l.id
WHERE catalog_name = 'acme/warehouse' ORDER BY p.pub_id DESC LIMIT 1;

-- A reset from the dashboard, and the return.  The user's own words stay first.
CALL scene();
CALL draft_reset();
SELECT status FROM story.publish(detail => 'Start over');
TABLE newest_row;
CALL infer_unbuilt();
TABLE newest_row;
TABLE history;

-- A reset by a controller.
CALL scene();
CALL reset_by_controller();
TABLE history;

-- A Save of the collection brings the field back.
SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type": "number"}');
CALL save();
SELECT * FROM history ORDER BY n DESC LIMIT 1;

-- The policies.  A lapse changes no model, and adds to the latest row.
CALL scene(ARRAY[orders('disableBinding')]);
CALL add_reader('acme/task', orders('disableTask'));
CALL add_reader('acme/abort', orders('abort'));
CALL add_reader('acme/backfill', orders());
SELECT story.edit(name, '{bindings,0,backfill}', '1')
FROM unnest('{acme/warehouse, acme/task, acme/abort}'::text[]) name;
SELECT story.draft('acme/backfill', story.materialization(ARRAY[orders()]));
CALL reset();
CALL infer('{note}');
SELECT flowrules.set_grace('', '0');
SELECT count(*) FROM flowrules.sweep();
SELECT story.rest();
SELECT name, who, replace(detail, '. ', E'.\n') AS detail
FROM story.history WHERE detail LIKE '%has not come back%';

-- The owner can read those rows through the API.
SELECT story.as_user('owner@acme.example',
	$$SELECT count(*) FROM publication_specs WHERE detail LIKE '%has not come back%'$$) AS readable;
