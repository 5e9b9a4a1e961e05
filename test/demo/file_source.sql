-- Auto-discover takes its turns at two S3 captures, one of them older than the extension, and at
-- a Postgres capture.
\ir stage.sql

CREATE FUNCTION demo.publish_s3(capture text) RETURNS text LANGUAGE sql
RETURN story.given(capture, story.capture('source-s3',
    ARRAY[story.writes('acme/x', 'bucket/a=x/'), story.writes('acme/y', 'bucket/a=y/')],
    config => '{"bucket": "bucket"}', auto_discover => '{"addNewBindings": false}'));

CREATE FUNCTION demo.model(capture text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT resource || CASE WHEN disable THEN ' (disabled)' ELSE '' END
             FROM story.bindings WHERE task = capture);

CREATE FUNCTION demo.running(capture text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT resource FROM story.running WHERE task = capture);

CREATE FUNCTION demo.auto_discover(capture text) RETURNS text[] LANGUAGE sql
RETURN ARRAY[story.get(story.live(capture), '{autoDiscover}')::jsonb::text,
             'every ' || coalesce(story.status(capture) #>> '{auto_discover,interval}', '2 hours')];

CREATE FUNCTION demo.three_turns(capture text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT string_agg(story.auto_discover_if_due(capture, '3 hours'), ', ')
             FROM generate_series(1, 3));

\set both '{bucket/a=x/,bucket/a=y/}'
\set root '{bucket/ (disabled)}'
\set on '{"%addNewBindings%false%", every 2 hours}'
\set paused '{"%addNewBindings%false%", every 10years}'
\set once '{"success, nothing to publish, nothing to publish"}'

\echo '\n1. The capture acme/old-s3 binds two prefixes of a bucket, and not its root.'
SELECT story.given('acme/x', story.collection()), story.given('acme/y', story.collection()),
       demo.publish_s3('acme/old-s3')
\g /dev/null
SELECT demo.check('bindings that run', demo.running('acme/old-s3'), :'both');
SELECT demo.check('autoDiscover', demo.auto_discover('acme/old-s3'), :'on');

\ir install.sql

\echo '\n2. The user publishes the same model as acme/new-s3.'
SELECT demo.publish_s3('acme/new-s3') \g /dev/null
SELECT demo.check('bindings that run', demo.running('acme/new-s3'), :'both');
SELECT demo.check('autoDiscover', demo.auto_discover('acme/new-s3'), stock => :'on', flowrules => :'paused');

\echo '\n3. Auto-discover gets three turns at acme/new-s3. S3 discovers nothing but the root.'
SELECT demo.check('turns', demo.three_turns('acme/new-s3'),
    stock => :'once', flowrules => '{"not due, not due, not due"}');
SELECT story.rest() \g /dev/null
SELECT demo.check('bindings in the model', demo.model('acme/new-s3'), stock => :'root', flowrules => :'both');
SELECT demo.check('bindings that run', demo.running('acme/new-s3'), stock => '{none}', flowrules => :'both');

\echo '\n4. It gets three turns at acme/old-s3, which nobody has published since step 1.'
SELECT demo.check('turns', demo.three_turns('acme/old-s3'),
    stock => :'once', flowrules => '{"success, not due, not due"}');
SELECT story.rest() \g /dev/null
SELECT demo.check('bindings in the model', demo.model('acme/old-s3'),
    stock => :'root', flowrules => :'both'::text[] || :'root'::text[]);
SELECT demo.check('bindings that run', demo.running('acme/old-s3'), stock => '{none}', flowrules => :'both');
SELECT demo.check('builds that lacked one',
    ARRAY(SELECT count(*)::text FROM agent.committed
          WHERE name = 'acme/old-s3'
            AND ARRAY(SELECT resource FROM story.built_bindings_of(built_spec)) <> :'both'),
    stock => '{1}', flowrules => '{0}');
SELECT demo.check('its history says',
    (SELECT string_to_array(detail, E'\n') FROM story.history WHERE name = 'acme/old-s3' AND n = 2),
    stock => '{auto-discover changes %}', flowrules => '{auto-discover changes %, flowrules%, flowrules%}');

\echo '\n5. A Postgres capture binds the tables orders and users. users is dropped, and auto-discover runs.'
SELECT story.given('acme/orders', story.collection()), story.given('acme/users', story.collection()),
       story.given('acme/postgres', story.capture('source-postgres',
           ARRAY[story.writes('acme/orders'), story.writes('acme/users')],
           auto_discover => '{"addNewBindings": false}')),
       story.source_has('acme/postgres', '{orders}')
\g /dev/null
SELECT demo.check('turns', demo.three_turns('acme/postgres'), :'once');
SELECT demo.check('bindings in the model', demo.model('acme/postgres'), '{orders}');
SELECT demo.check('bindings that run', demo.running('acme/postgres'), '{orders}');
