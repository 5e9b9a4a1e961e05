\i test/flow/scenes/file_sources.sql
-- A file source's only binding follows the endpoint config if a discover made it, and stays if a
-- person wrote it.

CREATE FUNCTION config(prefix text, secret text DEFAULT 'old') RETURNS json LANGUAGE sql
RETURN json_strip_nulls(json_build_object('bucket', 'b', 'prefix', prefix, 'secret', secret));

-- The first step of creating a capture: a discover into a new draft.
CREATE FUNCTION create_in_draft(capture text, config json) RETURNS text LANGUAGE sql
RETURN (story.discover(capture, connector => 'source-s3', config => config)).status;

CREATE FUNCTION save() RETURNS text LANGUAGE sql AS $$
    SELECT status FROM story.dashboard_save(), LATERAL (SELECT story.rest(), status AS after) rest
$$;

CREATE FUNCTION set_config(capture text, config json) RETURNS text LANGUAGE sql
RETURN story.edit(capture, '{endpoint,connector,config}', config);

-- Captures from before flowrules. Two were auto-discovered an hour after they were published.
SELECT story.given('acme/added/s3', story.capture('source-s3', '{}', '{"addNewBindings":true}', config => config('old/'))),
       story.auto_discover('acme/added/s3');
SELECT story.given(name, story.capture('source-s3', ARRAY[story.writes('acme/x', stream)],
                                       '{"addNewBindings":true}', config => config('old/')))
FROM (VALUES ('acme/confirmed/s3', 'b/old/'), ('acme/recent/s3', 'b/old/'), ('acme/unknown/s3', 'b/old/'),
             ('acme/rewritten/s3', 'b/other/')) v (name, stream);
SELECT story.auto_discover('acme/rewritten/s3'), story.edit('acme/rewritten/s3', '{bindings}',
       json_build_array(story.writes('acme/y', 'b/other/'))), save();
UPDATE publication_specs SET published_at = published_at - interval '1 hour'
WHERE live_spec_id <> (agent.live('acme/recent/s3')).id;
SELECT story.auto_discover('acme/confirmed/s3'), story.auto_discover('acme/recent/s3');
CREATE EXTENSION flowrules;

-- Their controllers' statuses tell which were discovered. Where they cannot, the binding stays.
SELECT name, set_config(name, config('new/')) = name AS edited, save(),
       story.auto_discover_if_due(name, '3 hours'), streams(story.live(name))
FROM unnest('{acme/added/s3, acme/confirmed/s3, acme/recent/s3, acme/unknown/s3,
              acme/rewritten/s3}'::text[]) name;

-- Twelve ways of moving a root, on a stock host and with the rule.
CREATE FUNCTION move_root(old text, new text, how text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM story.start_over(), create_in_draft('acme/s3', config(old));
    IF how <> 'Refresh while creating' THEN
        PERFORM save(), story.auto_discover_if_due('acme/s3', '3 hours');
    END IF;
    IF how LIKE 'Save%' THEN
        PERFORM set_config('acme/s3', config(new)), save();
    END IF;
    IF how = 'Save, auto-discover' THEN
        PERFORM story.auto_discover_if_due('acme/s3', '3 hours'), story.rest();
    ELSE
        PERFORM story.discover('acme/s3', config => config(new)), save();
    END IF;
    RETURN built_streams((agent.live('acme/s3')).built_spec);
END
$$;
CREATE TABLE moves AS
SELECT old, new, how, NULL::text AS stock
FROM (VALUES ('2025/', NULL), ('logs/2025/', 'logs/'), ('old/', 'new/')) prefixes (old, new),
     unnest('{Refresh while creating, Refresh, "Save, Refresh", "Save, auto-discover"}'::text[]) how;
SELECT flowrules.pause();
UPDATE moves SET stock = move_root(old, new, how);
SELECT flowrules.resume();
SELECT *, move_root(old, new, how) AS flowrules FROM moves ORDER BY old, how;
SELECT count(*) AS lost FROM flowrules.lost_bindings();

-- Auto-discover runs once for each config, and then stops. Other edits do not start it.
SELECT story.start_over(), create_in_draft('acme/s3', config('old/')), save(), due_turns('acme/s3');
SELECT story.edit('acme/s3', '{interval}', '"9m"'), save(), story.touch('acme/s3'), due_turns('acme/s3');
SELECT set_config('acme/s3', '{ "secret": "old", "prefix": "old\/", "bucket": "b" }'), save(), due_turns('acme/s3');
SELECT set_config('acme/s3', config('old/', 'new')), save(), due_turns('acme/s3');
SELECT set_config('acme/s3', config('new/', 'new')), save(), due_turns('acme/s3');
SELECT * FROM history('acme/s3');

-- A run that began before the config changed does not count, though it ends after.
SELECT set_config('acme/s3', config('new/', 'newer')), save();
SELECT story.status('acme/s3') AS read_by_the_run \gset
SELECT set_config('acme/s3', config('newest/')), save();
UPDATE internal.tasks SET inbox_next = ARRAY[json_build_array(0, json_build_object(
    'type', 'spec_published', 'pub_id', last_pub_id))]
FROM agent.live('acme/s3') WHERE task_id = controller_task_id;
SELECT story.edit_status('acme/s3', '{auto_discover}', story.put(:'read_by_the_run',
           '{auto_discover,last_success,ts}', to_json(clock_timestamp())) -> 'auto_discover');
UPDATE internal.tasks SET inbox_next = NULL;
SELECT story.wake('acme/s3'), story.rest(), due_turns('acme/s3'), streams(story.live('acme/s3'));

-- A root that is typed into a file costs one auto-discover, and then follows its prefix.
SELECT story.given('acme/git/old', story.discovered());
CREATE FUNCTION push(prefix text) RETURNS text LANGUAGE sql
RETURN story.given('acme/git/s3', story.capture('source-s3', ARRAY[story.writes('acme/git/old', 'b/old/')],
                                                '{"addNewBindings":true}', config => config(prefix)));
SELECT push('old/'), gated('acme/git/s3'), due_turns('acme/git/s3');
SELECT push('new/'), due_turns('acme/git/s3'), streams(story.live('acme/git/s3'));

-- The file still has the old root, and is pushed again with yet another prefix.
SELECT push('newer/'), due_turns('acme/git/s3'), streams(story.live('acme/git/s3'));

-- flowctl discovers, and the files get another secret and another prefix before they are published.
SELECT create_in_draft('acme/secret/s3', config('old/')), set_config('acme/secret/s3', config('new/', 'new'));
SELECT count(story.draft(catalog_name, spec, 'files')), story.discard() FROM draft_specs;
SELECT (story.publish('files')).status, due_turns('acme/secret/s3'), streams(story.live('acme/secret/s3'));

-- The prefix is edited after the first discover, and saved without a second.
SELECT create_in_draft('acme/hasty/s3', config('old/')), set_config('acme/hasty/s3', config('new/')), save(),
       due_turns('acme/hasty/s3'), streams(story.live('acme/hasty/s3'));

-- flowctl discovers into one draft, and publishes the files from another.
SELECT create_in_draft('acme/files/s3', config('old/'));
SELECT count(story.draft(catalog_name, spec, 'files')), story.discard() FROM draft_specs;
SELECT (story.publish('files')).status, set_config('acme/files/s3', config('new/')), save(),
       due_turns('acme/files/s3'), streams(story.live('acme/files/s3'));

-- A root that is narrowed by hand stays, though a secret is rotated or the prefix cleared. Until
-- the edit is published, the binding still has the root's path.
SELECT create_in_draft('acme/eu/s3', config('events')), save(),
       story.edit('acme/eu/s3', '{bindings,0,resource,stream}', '"b/events-eu/"');
SELECT refresh('acme/eu/s3'), refresh('acme/eu/s3', config('events', 'new')), save(), due_turns('acme/eu/s3');
SELECT refresh('acme/eu/s3', config('events', 'newer')), refresh('acme/eu/s3', config(NULL)), story.discard();

-- So does the lone binding of a connector whose streams say nothing of what is below what.
SELECT story.given('acme/x', story.collection()), story.given('acme/drive', story.capture('source-google-drive',
           ARRAY[story.writes('acme/x', '1child')], '{}', config => '{"folderId":"0root","token":"old"}'));
SELECT refresh('acme/drive', '{"folderId":"0root","token":"new"}'), story.discard();

-- A discover that returns its stream says nothing of the live capture, if that never has its config.
SELECT refresh('acme/eu/s3', config('events-eu/')), story.discard(), refresh('acme/eu/s3'), story.discard();

-- Nor does a discover by someone who may not edit the capture.
SELECT story.tenant('rival'), story.open_draft('owner@rival.example'),
       create_in_draft('acme/typed/s3', config('old/')), story.discard();
SELECT story.given('acme/typed/s3', story.capture('source-s3', ARRAY[story.writes('acme/x', 'b/old/')], '{}',
                                                  config => config('old/')));
SELECT refresh('acme/typed/s3', config('new/')), story.discard();

-- A stream that a later discover replaced is hand-written if its user writes it again.
SELECT create_in_draft('acme/again/s3', config('eu/')), refresh('acme/again/s3', config(NULL)),
       story.edit('acme/again/s3', '{bindings,0,resource,stream}', '"b/eu/"'), save(), due_turns('acme/again/s3');
SELECT refresh('acme/again/s3'), story.discard();

-- A root with company is hand-written, and is a root again once it is alone.
SELECT create_in_draft('acme/pair/s3', config('old/')),
       story.edit('acme/pair/s3', '{bindings,1}', story.writes('acme/x', 'b/old/x/')), save();
SELECT set_config('acme/pair/s3', config('new/')), save(), due_turns('acme/pair/s3');
SELECT story.edit('acme/pair/s3', '{bindings,1}', NULL), save(), due_turns('acme/pair/s3'),
       streams(story.live('acme/pair/s3'));

-- Hand-written bindings do not move with the bucket, so the history says that they have not.
SELECT story.given('acme/y', story.collection()), story.given('acme/moved', s3());
SELECT set_config('acme/moved', '{"bucket":"bucket","prefix":"a=x/","secret":"new"}'), save(),
       set_config('acme/moved', '{"bucket":"bucket"}'), save(), events('acme/moved');
SELECT set_config('acme/moved', '{"bucket":"bucket2"}'),
       story.edit('acme/moved', '{bindings,0,resource,stream}', '"bucket2/a=x/"'), save();
SELECT regexp_split_to_table(detail, '(?<=\.) ') AS detail FROM story.history WHERE name = 'acme/moved' AND n = 4;

-- That goes for a discovered root with company too.  In mode observe nothing is said.
SELECT create_in_draft('acme/both/s3', config('old/')),
       story.edit('acme/both/s3', '{bindings,1}', story.writes('acme/x', 'b/old/x/')), save();
SELECT set_config('acme/both/s3', '{"bucket":"c"}'), save();
SELECT substring(detail FROM 'old one: [^.]*') FROM flowrules.events
WHERE catalog_name = 'acme/both/s3' AND action = 'left_behind';
SELECT flowrules.set_mode('acme/watched/', 'observe'), story.given('acme/y', story.collection()) \gset
SELECT story.given('acme/watched/s3', s3()), set_config('acme/watched/s3', '{"bucket":"bucket2"}'), save(),
       events('acme/watched/s3');

-- A root that is removed from among others was hand-written there, so it is again when it is typed back in.
SELECT create_in_draft('acme/back/s3', config('old/')),
       story.edit('acme/back/s3', '{bindings,1}', story.writes('acme/x', 'b/old/x/')), save();
SELECT story.get(story.live('acme/back/s3'), '{bindings,0}') AS root \gset
SELECT story.edit('acme/back/s3', '{bindings,0}', NULL), save();
SELECT story.edit('acme/back/s3', '{bindings}', json_build_array(:'root'::json)),
       set_config('acme/back/s3', config('new/')), save(), due_turns('acme/back/s3'), streams(story.live('acme/back/s3'));

-- An auto-discover that replaces a root says so.
SELECT create_in_draft('acme/told/s3', config('old/')), save(), set_config('acme/told/s3', config('new/')), save(),
       due_turns('acme/told/s3');
SELECT detail FROM flowrules.events WHERE catalog_name = 'acme/told/s3' AND action = 'declined';
TABLE story.failing;
SELECT detail FROM flowrules.events WHERE action = 'failed';
