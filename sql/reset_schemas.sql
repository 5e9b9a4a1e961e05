\i test/flow/scenes/resets.sql
-- What the schemas that follow a reset do to a requirement.

-- The write schema only allows promo, so it survives the reset but not the first, closed schema.
CALL scene(ARRAY[story.reads('acme/orders', require => '{"promo": {"DDL": "citext"}}')],
		   fields => '{promo}', collection => story.collection('{promo}'));
CALL reset();
TABLE holds;
CALL infer('{note}');
TABLE holds;
CALL infer('{promo}');
TABLE summary;

-- The same when a user's draft of the collection inlines that first schema.
CALL scene(ARRAY[story.reads('acme/orders', require => '{"promo": {"DDL": "citext"}}')],
		   fields => '{promo}', collection => story.collection('{promo}'));
CALL reset();
SELECT story.infer('acme/orders', '{note}'), story.draft_live('acme/orders');
CALL save();
CALL infer('{promo}');
TABLE summary;

-- A field that returns as null-only is still missing for a requirement, but not for an exclusion.
CALL scene_on_hold();
CALL infer('{total:null, tax_id:null}');
TABLE holds;
SELECT story.infer('acme/orders', '{total:number|null, tax_id}', forget => true), story.rest();
TABLE summary;

-- A field that leaves again before its entry is built goes back on hold.
CALL scene_on_hold();
CALL infer_unbuilt();
SELECT story.infer('acme/orders', '{tax_id}', forget => true), story.rest();
TABLE summary;

-- A schema without a generation id outlives the reset, so nothing is held until it is replaced.
CALL scene();
SELECT story.infer_schema('acme/orders', story.schema('{total:number, tax_id}', '{id}', closed => true)), story.rest();
CALL reset();
TABLE events;
CALL infer('{note}');
TABLE holds;
CALL infer();
TABLE summary;

-- The user's own draft declares the held field.  Prepare adds the reader with its entry put
-- back, so no build is rewound.
CALL scene_on_hold();
SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type": "number"}');
CALL save();
TABLE summary;
TABLE events;
