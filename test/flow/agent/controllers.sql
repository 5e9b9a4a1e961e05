-- The controller of each live spec, which runs when its task is woken.

-- Empties the inbox, and says whether it told of a config update. An unknown
-- message stays there, and jams the controller.
CREATE FUNCTION agent.read_inbox(task macaddr8, OUT jammed boolean, OUT config_updated boolean)
LANGUAGE plpgsql AS $$
BEGIN
    SELECT coalesce(inbox::text LIKE '%config\_updated%', false) INTO config_updated
    FROM internal.tasks WHERE task_id = task FOR UPDATE;

    UPDATE internal.tasks
    SET wake_at = NULL,
        inbox = (SELECT array_agg(entry) FROM unnest(inbox) entry
                 WHERE coalesce(entry -> 1 ->> 'type', '') NOT IN (
                     'dependency_updated', 'spec_published', 'inferred_schema_updated',
                     'config_updated'))
    WHERE task_id = task
    RETURNING inbox IS NOT NULL INTO jammed;
END
$$;

-- Wakes the tasks that use a collection, once for each of its publications.
CREATE FUNCTION agent.announce(collection live_specs) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO agent.controllers AS c (name, announced_pub_id)
    VALUES (collection.catalog_name, collection.last_pub_id)
    ON CONFLICT (name) DO UPDATE SET announced_pub_id = excluded.announced_pub_id
    WHERE c.announced_pub_id IS DISTINCT FROM excluded.announced_pub_id;

    IF FOUND THEN
        PERFORM agent.send((SELECT controller_task_id FROM live_specs WHERE id = dependent),
                           'dependency_updated')
        FROM (SELECT target_id FROM live_spec_flows WHERE source_id = collection.id
              UNION ALL
              SELECT source_id FROM live_spec_flows
              WHERE target_id = collection.id AND flow_type = 'capture') e (dependent);
    END IF;
END
$$;

-- One turn of a controller "after" so much time, up to loading its publication if it has one.
CREATE FUNCTION agent.start_turn(controller text, after interval DEFAULT '0') RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    inbox record := agent.read_inbox((agent.live(controller)).controller_task_id);
    -- A commit that held the inbox has ended by now.
    live live_specs := agent.live(controller);
    status jsonb := agent.read_status(live);
    inferred_md5 text;
    started integer;
BEGIN
    IF inbox.jammed THEN
        PERFORM agent.end_run(controller, status, 'the inbox holds an unknown message');
        RETURN NULL;
    ELSIF live.spec_type = 'collection' THEN
        PERFORM agent.announce(live);
        SELECT md5 INTO inferred_md5 FROM inferred_schemas
        WHERE collection_name = controller AND agent.uses_inference(agent.mask(live.spec));
    END IF;

    IF live.spec IS NULL THEN
        DELETE FROM live_specs WHERE id = live.id;
        DELETE FROM internal.tasks WHERE task_id = live.controller_task_id;
        DELETE FROM agent.controllers WHERE name = controller;
        RETURN NULL;
    END IF;

    IF live.spec_type = 'capture' THEN
        status := agent.schedule_auto_discover(live, status);
        IF agent.auto_discover_is_due(status, after) THEN
            SELECT * INTO status, started FROM agent.attempt_auto_discover(live, status);
        END IF;
    END IF;
    IF started IS NULL AND (inbox.config_updated OR status ? 'config_updates') THEN
        SELECT * INTO status, started
        FROM agent.attempt_config_update(live, status, inbox.config_updated, after);
    END IF;

    IF started IS NOT NULL THEN
        -- Flow goes on to the other duties if this publication fails. Here that takes another turn.
        PERFORM agent.send(live.controller_task_id, CASE WHEN inbox.config_updated
                           THEN 'config_updated' ELSE 'dependency_updated' END);
        RETURN started;
    ELSIF inferred_md5 <> coalesce(status #>> '{inferred_schema,schema_md5}', '') THEN
        -- It goes by the row alone, and never looks at the copy in the model.
        started := agent.start_controller_build(live, status, 'updating inferred schema',
                                                agent.mask(live.spec));
        UPDATE agent.builds SET schema_md5 = inferred_md5 WHERE build = started;
        RETURN started;
    ELSIF live.dependency_hash IS DISTINCT FROM
        agent.dependency_hash(controller, live.reads_from || live.writes_to, 0) THEN
        RETURN agent.start_controller_build(live, status, 'in response to a change in dependencies');
    ELSIF live.updated_at <= now() + after - interval '20 days'
        AND NOT agent.is_disabled(agent.mask(live.spec) -> 'shards') THEN
        RETURN agent.start_controller_build(live, status, 'periodic publication');
    END IF;
    PERFORM agent.end_run(controller, status, agent.back_off(status));
    RETURN NULL;
END
$$;

CREATE FUNCTION agent.start_touch(controller text) RETURNS integer LANGUAGE sql
RETURN (SELECT agent.start_controller_build(live, agent.read_status(live), 'periodic publication')
        FROM agent.live(controller) live);

-- The controllers whose turn has come, collections first.
CREATE VIEW agent.awake AS
SELECT catalog_name::text AS name, spec_type
FROM internal.tasks JOIN live_specs ON controller_task_id = task_id
WHERE wake_at <= clock_timestamp()
ORDER BY spec_type <> 'collection', catalog_name;

-- NULL if the controller is asleep or has nothing to publish.
CREATE FUNCTION agent.load_controller(name text) RETURNS integer LANGUAGE sql
RETURN (SELECT agent.call('start_turn', a.name)::integer FROM agent.awake a
        WHERE a.name = load_controller.name);

CREATE FUNCTION agent.load_touch(name text) RETURNS integer LANGUAGE sql
RETURN agent.call('start_touch', name)::integer;

-- Runs controllers until all rest, and returns how many publications they tried.
CREATE FUNCTION agent.run_controllers() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    names text[];
    controller text;
    tried integer := 0;
BEGIN
    FOR round IN 1 .. 50 LOOP
        names := ARRAY(SELECT name FROM agent.awake);
        IF names = '{}' THEN
            RETURN tried;
        END IF;
        FOREACH controller IN ARRAY names LOOP
            tried := tried
                + num_nonnulls(agent.finish(agent.call('start_turn', controller)::integer));
        END LOOP;
    END LOOP;
    RAISE 'controllers never come to rest: %', array_to_string(names, ', ');
END
$$;
