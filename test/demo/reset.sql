-- A user resets a collection whose reader requires fields that only inference knows.
\ir stage.sql

CREATE VIEW demo.reader AS
SELECT require, backfill,
       ARRAY(SELECT format('%s: %s', key, value) FROM json_each(require::json)) AS entries
FROM story.bindings WHERE task = 'acme/warehouse';

CREATE FUNCTION demo.holds() RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(SELECT format('%s: %s', field, state) FROM flowrules.holds ORDER BY field);
EXCEPTION WHEN undefined_table THEN
    RETURN NULL;
END
$$;

-- Leaves out the key, the objects, and what Flow adds by itself.
CREATE FUNCTION demo.inferred() RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT field FROM story.fields
             WHERE field !~ '^(id|_meta)$|flow_|inferredSchemaIsNotAvailable' AND types <> '{object}');

\set year transaction/paymentDetails/expYear
SELECT ARRAY['_meta/uuid: {}', :'year' || ': {"castToString":  true}'] AS entries,
       ARRAY['_meta/uuid', 'legacyCode', 'total', :'year'] AS all_fields,
       format('required projection %s does not exist in collection acme/orders', :'year') AS no_year,
       'required projection _meta/uuid does not exist in collection acme/orders' AS no_uuid
\gset

\ir install.sql

\echo '\n1. MongoDB is captured into acme/orders, whose schema is inferred. acme/warehouse reads it.'
SELECT story.given('acme/orders', story.collection()),
       story.given('acme/mongo', story.capture('source-mongodb', ARRAY[story.writes('acme/orders')])),
       story.infer('acme/orders', ARRAY['_meta/uuid', 'legacyCode', 'total', :'year' || ':integer']),
       story.rest(),
       story.given('acme/warehouse', story.materialization(ARRAY[story.reads('acme/orders',
           require => format('{"%s":{"castToString":  true},"_meta/uuid":{}}', :'year')::json)]))
\g /dev/null
SELECT demo.check('inferred fields', demo.inferred(), :'all_fields');
SELECT demo.check('acme/warehouse requires', (SELECT entries FROM demo.reader), :'entries');
SELECT require AS original FROM demo.reader \gset

\echo '\n2. legacyCode is gone from the source. To forget it, the user resets acme/orders and publishes.'
SELECT story.draft_reset('acme/mongo') \g /dev/null
SELECT demo.check('the draft',
    ARRAY(SELECT name || CASE WHEN reset THEN ' with reset: true' ELSE '' END FROM story.drafts),
    ARRAY['acme/mongo', 'acme/orders with reset: true']);
SELECT demo.check('publication', demo.publish(),
    stock => ARRAY['buildFailed', :'no_uuid', :'no_year'], flowrules => '{success}');
SELECT story.rest() \g /dev/null
SELECT demo.check('inferred fields', demo.inferred(), stock => :'all_fields', flowrules => '{none}');
SELECT demo.check('holds', demo.holds(),
    stock => '{none}', flowrules => ARRAY['_meta/uuid: held', :'year' || ': held']);
SELECT demo.check('acme/warehouse requires', (SELECT entries FROM demo.reader),
    stock => :'entries', flowrules => '{none}');
SELECT demo.check('its next build', ARRAY[story.touch('acme/warehouse')], '{success}');

\echo '\n3. Documents arrive, and inference sees every field but legacyCode.'
SELECT story.infer('acme/orders', ARRAY['_meta/uuid', 'total', :'year' || ':integer']), story.rest()
\g /dev/null
SELECT demo.check('inferred fields', demo.inferred(),
    stock => :'all_fields', flowrules => array_remove(:'all_fields'::text[], 'legacyCode'));
SELECT demo.check('holds', demo.holds(),
    stock => '{none}', flowrules => ARRAY['_meta/uuid: restored', :'year' || ': restored']);
SELECT demo.check('acme/warehouse requires', (SELECT entries FROM demo.reader), :'entries');
SELECT demo.check('same bytes as in step 1',
    ARRAY(SELECT (require = :'original')::text FROM demo.reader), '{true}');

-- A build that sees the fields must select both, and carry the config.
SELECT demo.check('every build so far',
    ARRAY(SELECT format('%s: %s', build, CASE
              WHEN NOT projections && ARRAY['_meta/uuid', :'year'] THEN 'sees neither field'
              WHEN selected @> ARRAY['_meta/uuid', :'year'] AND config LIKE '%"castToString":  true%'
                  THEN 'sees the fields, and has both entries'
              ELSE 'sees a field without its entry' END)
          FROM story.builds WHERE task = 'acme/warehouse'),
    stock => ARRAY['1: % both entries', '2: % both entries'],
    flowrules => ARRAY['1: % both entries', '2: % neither field', '3: % neither field',
                       '4: % both entries']);
SELECT demo.check('backfills', ARRAY(SELECT backfill::text FROM demo.reader),
    stock => '{0}', flowrules => '{1}');

\echo '\n4. The user drafts another reset, and with it a new require on total, which that reset removes.'
SELECT story.open_draft('owner@acme.example'), story.draft_reset('acme/mongo'),
       story.edit('acme/warehouse', '{bindings,0,fields,require,total}', '{}')
\g /dev/null
SELECT demo.check('publication', demo.publish(),
    stock => ARRAY['buildFailed', :'no_uuid', 'required projection total does not exist %', :'no_year'],
    flowrules => ARRAY['refused with SQLSTATE 23514',
                       'required projection total does not exist %reset%acme/warehouse%']);
