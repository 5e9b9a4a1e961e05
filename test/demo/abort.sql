-- A user resets a collection whose reader must never be backfilled by surprise.
\ir stage.sql

-- What the owner gets from a query through Flow's API.
CREATE FUNCTION demo.owner_sees(query text) RETURNS text[] LANGUAGE sql
RETURN story.as_user('owner@acme.example', format('SELECT ARRAY(%s)::text', query))::text[];

\ir install.sql

\echo '\n1. acme/warehouse requires the inferred field total, and has onIncompatibleSchemaChange: abort.'
SELECT story.given('acme/orders', story.collection()), story.infer('acme/orders', '{total}'), story.rest(),
       story.given('acme/warehouse', story.materialization(
           ARRAY[story.reads('acme/orders', require => '{"total": {}}')], 'abort'))
\g /dev/null
SELECT demo.check('acme/warehouse requires', ARRAY(SELECT require FROM story.bindings), '{"%total%"}');

\echo '\n2. The user resets acme/orders.'
SELECT story.draft_reset('acme/orders') \g /dev/null
SELECT demo.check('publication', demo.publish(),
    stock => ARRAY['buildFailed', '% is abort', 'required projection total does not exist %'],
    flowrules => ARRAY['buildFailed', '% blocks the reset %flowrules_accept_reset%', '% is abort']);

\if :flowrules
    \echo '\n3. The owner runs that command, and publishes the same draft again.'
    SELECT demo.owner_sees($$SELECT flowrules_accept_reset('acme/warehouse')::text$$) \g /dev/null
    SELECT demo.check('publication', demo.publish(), '{success}');
    SELECT demo.check('flowrules_holds',
        demo.owner_sees($$SELECT format('%s is %s. %s', field, state, next_step) FROM flowrules_holds$$),
        '{"total is held. %"}');
    SELECT demo.check('the task''s history',
        ARRAY(SELECT line FROM story.history, string_to_table(detail, E'\n') line
              WHERE name = 'acme/warehouse' AND line LIKE '%abort%'),
        '{"%is backfilled although%"}');

    \echo '\n4. Documents arrive.'
    SELECT story.infer('acme/orders', '{total}'), story.rest() \g /dev/null
    SELECT demo.check('flowrules_holds',
        demo.owner_sees($$SELECT format('%s is %s', field, state) FROM flowrules_holds$$),
        '{total is restored}');
    SELECT demo.check('backfills', ARRAY(SELECT backfill::text FROM story.bindings), '{1}');
\endif
