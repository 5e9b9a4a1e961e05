\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- preview_reset() lists what a reset would do to each entry, and the reset then does that.
SELECT story.tenant('acme'), story.tenant('beta'), story.share('acme/', 'beta/'),
       story.given('acme/orders', story.collection()),
       story.given('acme/users', story.collection()),
       story.given('acme/fixed', story.collection('{note}', inferred => false));
SELECT story.infer('acme/orders', '{total:number, tax_id, region!}'),
       story.infer('acme/users', '{email}'), story.rest();
SELECT story.given('acme/warehouse', story.materialization(ARRAY[
           story.reads('acme/orders', '{"total": {}, "id": {}}', exclude => '{tax_id}'),
           story.reads('acme/orders', '{"total": {}}', disable => true, into_table => 'old'),
           story.reads('acme/users', '{"email": {}}'),
           story.reads('acme/fixed', '{"note": {}}')])),
       story.given('beta/lake', story.materialization(ARRAY[
           story.reads('acme/orders', '{"region": {}}')])),
       story.given('acme/grouped', story.materialization(ARRAY[
           story.reads('acme/orders', group_by => '{region}')])),
       story.given('acme/strict', story.materialization(ARRAY[
           story.reads('acme/orders')], policy => 'abort'));

-- It writes nothing, so it needs no transaction id.
BEGIN READ ONLY;
SELECT * FROM flowrules.preview_reset('{acme/orders, acme/fixed, acme/orders}') ORDER BY 1, 5;
SELECT pg_current_xact_id_if_assigned() IS NULL AS wrote_nothing;
COMMIT;
SELECT count(*) AS of_no_collection FROM flowrules.preview_reset('{}');

-- What it said would block, blocks.
SELECT story.reset('acme');
SELECT name, field FROM events WHERE action = 'blocked' ORDER BY 1;
SELECT story.discard('acme'), story.given('acme/grouped', NULL), story.given('acme/strict', NULL);

-- Where flowrules will not act, it says what the agent will do.
BEGIN;
SELECT flowrules.set_mode('acme/', 'observe');
SELECT materialization, field, outcome, detail FROM flowrules.preview_reset('{acme/orders}') ORDER BY 1, 2;
SELECT flowrules.pause();
SELECT materialization, field, outcome FROM flowrules.preview_reset('{acme/orders}') ORDER BY 1, 2;
ROLLBACK;

-- With the blockers gone, the holds are exactly the preview's rows.
CREATE TABLE previewed AS SELECT * FROM flowrules.preview_reset('{acme/orders, acme/users}');
SELECT story.draft_reset('acme/users', 'acme'), story.reset('acme');
SELECT materialization, collection, kind, field, outcome, state, binding = resource_path AS same_binding
FROM previewed FULL JOIN flowrules.holds USING (materialization, collection, kind, field)
ORDER BY 1, 2, 3;

-- A collection that the predictor cannot read gives "unknown".
SELECT story.fields_return('acme');
UPDATE live_specs SET spec = story.put(spec, '{writeSchema,$ref}', '"#/nowhere"')
WHERE catalog_name = 'acme/orders';
SELECT DISTINCT outcome, split_part(detail, ':', 1) AS detail FROM flowrules.preview_reset('{acme/orders}');
