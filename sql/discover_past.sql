\i test/flow/scenes/file_sources.sql
-- What a discover from before flowrules returned is discovered, but only if it is the same binding
-- of the same capture.  Each capture here has the tables orders and users.

CREATE PROCEDURE discovered(capture text) LANGUAGE sql AS $$
    SELECT story.source_has(capture, '{orders, users}'),
           story.given(capture, story.capture('source-postgres-batch', '{}', '{"addNewBindings":true}')),
           turns(capture, 1);
$$;
CREATE PROCEDURE edit(capture text, path text[], value json) LANGUAGE sql AS $$
    SELECT story.edit(capture, path, value), story.publish(), story.rest();
$$;
CREATE PROCEDURE an_hour_passes(capture text) LANGUAGE sql AS $$
    UPDATE publication_specs SET published_at = published_at - interval '1 hour'
    WHERE live_spec_id = (agent.live(capture)).id;
$$;

-- One is left as it is.
CALL discovered('acme/plain/sql');

-- One gets a query in the place of a table.
CALL discovered('acme/edited/sql');
CALL edit('acme/edited/sql', '{bindings,1,resource}', '{"name":"users","template":"SELECT 1"}');

-- One moves to another connector, after an auto-discover that changed nothing.
CALL discovered('acme/moved/sql');
CALL an_hour_passes('acme/moved/sql');
SELECT turns('acme/moved/sql', 1);
CALL edit('acme/moved/sql', '{endpoint,connector,image}', to_json(story.image('source-mysql-batch')));

-- One has a query, which an auto-discover removes and its user writes again.
CALL discovered('acme/again/sql');
CALL edit('acme/again/sql', '{bindings,2}', story.polls('acme/x', 'SELECT 1'));
CALL an_hour_passes('acme/again/sql');
SELECT turns('acme/again/sql', 1);
CALL edit('acme/again/sql', '{bindings,2}', story.polls('acme/x', 'SELECT 1'));

-- One has a query before and after an auto-discover, which never saw it.  It did return the edited
-- users, which only the controller's status can tell.
CALL discovered('acme/during/sql');
CALL edit('acme/during/sql', '{bindings,1,resource,poll}', '"1h"');
CALL edit('acme/during/sql', '{bindings,2}', story.polls('acme/x', 'SELECT 1'));
CALL an_hour_passes('acme/during/sql');
CALL edit('acme/during/sql', '{bindings,2}', NULL);
SELECT turns('acme/during/sql', 1);
CALL edit('acme/during/sql', '{bindings,2}', story.polls('acme/x', 'SELECT 1'));

-- One is deleted, and made anew with a query that has a former table's name.  That is then lost.
CALL discovered('acme/anew/sql');
SELECT story.draft('acme/anew/sql', NULL), (story.publish()).status, story.source_has('acme/anew/sql', '{orders}'),
       story.given('acme/anew/sql', story.capture('source-postgres-batch',
                                                  ARRAY[story.polls('acme/anew/users', 'SELECT 1')], '{}')),
       turns('acme/anew/sql', 1);

-- A connector whose paths flowrules cannot read from a resource has the same story.
SELECT story.source_has('acme/hooks/in', '{orders}'),
       story.given('acme/hooks/in', story.capture('source-http-ingest', ARRAY[story.writes('acme/x', 'own')], '{}'));
CALL an_hour_passes('acme/hooks/in');
SELECT turns('acme/hooks/in', 1);
CALL edit('acme/hooks/in', '{bindings}', json_build_array(story.writes('acme/x', 'own')));

-- A file source discovers one binding, so a row with two is no discover's, whatever it says.
SELECT story.given('acme/two/s3', s3());
UPDATE publication_specs SET detail = 'auto-discover changes (2 added)', user_id = story.user_id('support@estuary.dev')
WHERE live_spec_id = (agent.live('acme/two/s3')).id;
CALL edit('acme/two/s3', '{bindings,1}', NULL);

CREATE EXTENSION flowrules;
SELECT capture, resource_path FROM flowrules.lost_bindings();

-- Now no source has users any longer.  Only a binding that is known for discovered goes.
SELECT name, refresh(story.source_has(name, '{orders}')) AS after_a_refresh
FROM unnest('{acme/plain/sql, acme/edited/sql, acme/moved/sql, acme/again/sql, acme/during/sql}'::text[]) name;
INSERT INTO flowrules.hand_written VALUES ('ghcr.io/estuary/source-http-ingest', '$');
SELECT refresh('acme/hooks/in') AS hooks, story.discard(), refresh('acme/two/s3') AS files, story.discard();

-- An auto-discover has not returned what Keep put back into it.  So its loss in a pause is listed.
CALL discovered('acme/kept/sql');
CALL edit('acme/kept/sql', '{bindings,2}', story.polls('acme/x', 'SELECT 1'));
SELECT story.source_has('acme/kept/sql', '{orders}'), turns('acme/kept/sql', 1), events('acme/kept/sql');
SELECT flowrules.pause();
SELECT turns('acme/kept/sql', 1), flowrules.resume();
SELECT resource_path FROM flowrules.lost_bindings('acme/kept/');

-- What an auto-discover adds while the rule is off is discovered, and stays so when it is edited.
SELECT story.source_has('acme/off/sql', '{orders}'),
       story.given('acme/off/sql', story.capture('source-postgres-batch', '{}', '{"addNewBindings":true}'));
SELECT flowrules.set_mode('acme/off/', 'off');
SELECT story.source_has('acme/off/sql', '{orders, users}'), turns('acme/off/sql', 1);
SELECT flowrules.set_mode('acme/off/', NULL);
CALL edit('acme/off/sql', '{bindings,1,resource,poll}', '"1h"');
SELECT refresh(story.source_has('acme/off/sql', '{orders}')) AS after_a_refresh;
