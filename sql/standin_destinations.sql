\i test/flow/stock.sql
-- What the stand-in's connector asks of a binding, and what becomes of its table.

SELECT story.tenant('acme');
CREATE PROCEDURE scene(binding json, fields text[] DEFAULT '{total, note}') LANGUAGE sql AS $$
    SELECT story.start_over(), story.given('acme/orders', story.collection()),
           story.infer('acme/orders', fields), story.rest(),
           story.given('acme/warehouse', story.materialization(ARRAY[binding]));
$$;
CREATE VIEW state AS
SELECT (SELECT string_agg(field || ' ' || type, ', ') FROM story.columns) AS columns, backfill,
       EXISTS (TABLE story.running) AS runs, (SELECT error FROM story.failing)
FROM story.bindings;

-- A backfill keeps the columns.
CALL scene(story.reads('acme/orders'));
SELECT story.draft_reset('acme/orders'), (story.publish()).status, story.rest();
SELECT selected FROM story.running;
TABLE state;

-- So a field that comes back with another type falls to the policy, and only that backfill makes
-- the table anew.
CREATE FUNCTION returns_as(field text, policy text) RETURNS state LANGUAGE sql AS $$
    CALL scene(story.reads('acme/orders', policy => policy));
    SELECT story.draft_reset('acme/orders'), story.edit('acme/warehouse', '{bindings,0,backfill}', '1'),
           story.publish(), story.infer('acme/orders', ARRAY[field]), story.rest();
    TABLE state;
$$;
SELECT * FROM returns_as('total:string|null', 'abort');
SELECT * FROM unnest('{abort, backfill, disableBinding, disableTask}'::text[]) policy,
              returns_as('total:integer', policy);

-- A field's settings decide its column too.
CALL scene(story.reads('acme/orders', '{"total": {"castToString": true}}'), '{total:integer}');
TABLE state;
SELECT story.edit('acme/warehouse', '{bindings,0,fields,require}', NULL), (story.publish()).status;
TABLE state;

-- A key must be in every document and never null, or have a default.
CALL scene(story.reads('acme/orders'), '{always!, optional, nullable:string|null!}');
CREATE FUNCTION grouped_by(field text) RETURNS text LANGUAGE sql AS $$
    SELECT story.edit('acme/warehouse', '{bindings,0,fields,groupBy}', json_build_array(field));
    SELECT coalesce(errors, status) FROM story.test();
$$;
SELECT field, grouped_by(field) FROM unnest('{always, optional, nullable}'::text[]) field;
SELECT story.edit('acme/orders', '{writeSchema,properties,optional}', '{"default": ""}'),
       grouped_by('optional');

-- If only inference makes the collection's key so, a reset is refused.
CALL scene(story.reads('acme/orders'));
SELECT story.edit('acme/orders', '{writeSchema,properties,id,type}', '["string", "null"]'),
       (story.publish()).status;
SELECT story.draft_reset('acme/orders');
SELECT * FROM story.publish();

-- A connector may demand each field that every document has, even an excluded one.
UPDATE agent.settings SET demands_required_fields = true;
CALL scene(story.reads('acme/orders', exclude => '{tax_id}', recommended => 'false'), '{total!, note, tax_id}');
SELECT selected FROM story.running;
SELECT story.infer('acme/orders', '{tax_id!}'), story.rest();
SELECT error FROM story.failing;
