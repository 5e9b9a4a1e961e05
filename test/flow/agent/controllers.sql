-- The controller of each live spec, which runs when its task is woken.

CREATE FUNCTION agent.send(task macaddr8, type text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM internal.send_to_task(task, '0000000000000000', json_build_object('type', type));
END
$$;

CREATE FUNCTION agent.live(name text) RETURNS live_specs LANGUAGE plpgsql STABLE AS $$
DECLARE
    live live_specs;
BEGIN
    SELECT * INTO live FROM live_specs WHERE catalog_name = name;
    IF NOT FOUND THEN
        RAISE 'there is no live spec %', name;
    END IF;
    RETURN live;
END
$$;

-- A failure backs off for longer than any test lasts. A message ends the wait.
CREATE FUNCTION agent.record_outcome(controller text, failure text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF failure IS NULL THEN
        UPDATE agent.controllers SET failures = 0, error = NULL
        WHERE name = controller AND failures > 0;
        RETURN;
    END IF;
    INSERT INTO agent.controllers AS c (name, failures, error) VALUES (controller, 1, failure)
    ON CONFLICT (name) DO UPDATE SET failures = c.failures + 1, error = failure;
    UPDATE internal.tasks SET wake_at = least(wake_at, now() + interval '1 day')
    WHERE task_id = (SELECT controller_task_id FROM live_specs WHERE catalog_name = controller);
END
$$;

-- Empties the inbox. An unknown message stays there, and jams the controller.
CREATE FUNCTION agent.read_inbox(live live_specs) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    jammed boolean;
BEGIN
    UPDATE internal.tasks
    SET wake_at = NULL,
        inbox = (SELECT array_agg(entry) FROM unnest(inbox) entry
                 WHERE coalesce(entry -> 1 ->> 'type', '') NOT IN
                     ('dependency_updated', 'spec_published', 'inferred_schema_updated'))
    WHERE task_id = live.controller_task_id
    RETURNING inbox IS NOT NULL INTO jammed;

    IF jammed THEN
        PERFORM agent.record_outcome(live.catalog_name, 'the inbox holds an unknown message');
    END IF;
    RETURN jammed IS NOT TRUE;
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

-- One turn of a controller, up to loading its publication if it has one.
CREATE FUNCTION agent.start_turn(controller text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := agent.live(controller);
    model json;
BEGIN
    IF NOT agent.read_inbox(live) THEN
        RETURN NULL;
    END IF;
    -- A commit that held the inbox has ended by now.
    live := agent.live(controller);

    IF live.spec_type = 'collection' THEN
        PERFORM agent.announce(live);
        model := agent.with_inferred_schema(controller, agent.mask(live.spec),
                                            agent.generation(agent.mask(live.built_spec)));
    END IF;

    IF live.spec IS NULL THEN
        DELETE FROM live_specs WHERE id = live.id;
        DELETE FROM internal.tasks WHERE task_id = live.controller_task_id;
        DELETE FROM agent.controllers WHERE name = controller;
    ELSIF model::text <> agent.mask(live.spec)::text THEN
        RETURN agent.start_controller_build(live, 'updating inferred schema', model);
    ELSIF live.dependency_hash IS DISTINCT FROM
        agent.dependency_hash(controller, live.reads_from || live.writes_to, 0) THEN
        RETURN agent.start_controller_build(live, 'in response to a change in dependencies');
    ELSIF live.updated_at <= now() - interval '20 days' THEN
        RETURN agent.start_touch(controller);
    END IF;
    PERFORM agent.record_outcome(controller, NULL);
    RETURN NULL;
END
$$;

CREATE FUNCTION agent.start_touch(controller text) RETURNS integer LANGUAGE sql
RETURN agent.start_controller_build(agent.live(controller), 'periodic publication');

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
