\i test/flow/scenes/reset_users.sql
-- release() gives an entry up, and exclude_field() adds one that Flow itself would refuse.

CREATE VIEW entries AS
SELECT resource, require, exclude, held_in(story.live(task), n - 1)
FROM story.bindings_of(story.live('acme/warehouse')), (VALUES ('acme/warehouse')) t (task);

-- Without a field it takes only the requirements, so it ships no excluded column.
CALL scene_on_hold();
SELECT flowrules.release('acme/warehouse');
SELECT latest_word();
CALL infer();
TABLE summary;

-- An exclusion goes if its field is named.
CALL scene_on_hold();
SELECT flowrules.release('acme/warehouse', 'tax_id');
TABLE entries;

-- It mends an aborted task.
CALL scene_on_hold('abort');
CALL infer('{note}');
SELECT flowrules.set_grace('', '0') \gset
CALL sweep();
SELECT name FROM story.failing;
SELECT flowrules.release('acme/warehouse');
CALL rest();
TABLE ending;

-- A requirement that is returning stays in the spec.
CALL scene_on_hold();
CALL infer_unbuilt();
SELECT flowrules.release('acme/warehouse', 'total');
TABLE entries;

-- A collection leaves the other tables alone.
CALL scene();
CALL add_collection('acme/refunds');
CALL edit('{bindings,1}', story.put(orders(into_table => 'refunds'), '{source}', '"acme/refunds"'));
CALL save();
CALL draft_reset('acme/refunds');
CALL reset();
SELECT flowrules.release('acme/warehouse', 'total', 'acme/refunds');
TABLE entries;
SELECT flowrules.release('acme/warehouse', collection => 'acme/orders');

-- A column is excluded before any document has it, in every binding of the collection.
CALL scene(ARRAY[story.reads('acme/orders'), story.reads('acme/orders', into_table => 'twin')], '{note}');
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'tax_id');
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'tax_id') AS again;
CALL rest();
SELECT latest_word();
CALL act(story.touch('acme/warehouse'));
CALL edit_host();
CALL test_then_save();
CALL infer('{tax_id}');
TABLE summary;

-- A Save that was under way does not undo it, but is refused.
CALL scene(ARRAY[story.reads('acme/orders')], '{note}');
CALL edit_host();
SELECT agent.load(story.submit()) AS build \gset
CALL act(agent.validate(:build));
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'tax_id');
SELECT agent.commit(:build);
TABLE entries;

-- Nor does a touch, even if the field has come meanwhile.
CALL scene(ARRAY[story.reads('acme/orders')], '{note}');
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'tax_id');
CALL infer_unbuilt('{note, tax_id}');
CALL act(agent.finish(:build));
CALL rest();
TABLE summary;

-- What it refuses.
CALL scene(ARRAY[story.put(orders(), '{fields,recommended}', '1')], '{total:number, tax_id, customer/name}');
SELECT selected FROM story.running;
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'total');
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'customer/iban');
SELECT flowrules.exclude_field('acme/warehouse', 'acme/elsewhere', 'iban');
SELECT flowrules.exclude_field('acme/nowhere', 'acme/orders', 'iban');
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', NULL);
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', '/iban');
CALL reset();
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'total');

-- A parent that is required and held would be a column too, once it is back.
CALL scene(ARRAY[story.reads('acme/orders', '{"customer":{}}')], '{customer/name}');
CALL reset();
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'customer/iban');

-- Anyone may name a collection in a disabled binding.  They are not told which fields it has.
CALL act(story.tenant('stranger'));
CALL add_reader('stranger/warehouse', story.reads('acme/orders', disable => true));
SELECT flowrules.exclude_field('stranger/warehouse', 'acme/orders', 'id');

-- During a pause the next build would delete the exclusion.
CALL pause();
SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'iban');

-- A pause stops what flowrules does of its own accord.  A release is asked for, and keeps what is owed.
CALL resume();
CALL scene_on_hold();
CALL pause();
CALL edit_host();
CALL save();
SELECT flowrules.release('acme/warehouse');
CALL rest();
CALL resume();
CALL sweep();
CALL infer();
SELECT require, exclude, held_in(story.live(task)) FROM story.bindings;
