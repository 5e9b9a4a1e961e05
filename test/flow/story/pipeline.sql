-- What happens without any user: sources change, inference sees fields, and
-- controllers take their turns.

CREATE FUNCTION story.wake(name text) RETURNS text LANGUAGE sql AS $$
    SELECT agent.transact(format($q$SELECT agent.send(%L, 'dependency_updated')$q$,
                                 (agent.live(name)).controller_task_id));
    SELECT name;
$$;

-- Stores a collection's inferred schema as given, and wakes its controller.
CREATE FUNCTION story.infer_schema(collection text, schema json, fields text[] DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM agent.transact(format(
        $q$INSERT INTO inferred_schemas (collection_name, schema, flow_document)
           VALUES (%L, %L, %L) ON CONFLICT (collection_name) DO UPDATE
           SET schema = excluded.schema, flow_document = excluded.flow_document;
           SET LOCAL ROLE flow_owner;
           SELECT agent.send(controller_task_id, 'inferred_schema_updated')
           FROM live_specs WHERE catalog_name = %1$L$q$,
        collection, schema,
        json_build_object('generation', story.generation(collection), 'fields', fields)),
        'stats_loader');
    RETURN collection;
END
$$;

CREATE FUNCTION story.generation(collection text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN agent.generation(agent.mask((agent.live(collection)).built_spec));
END
$$;

-- Inference sees these fields, beside the key and, unless it forgets them,
-- those seen before in this generation. The schema is closed.
CREATE FUNCTION story.infer(collection text, fields text[] DEFAULT '{}',
                            forget boolean DEFAULT false)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    generation text := story.generation(collection);
    key text[] := ARRAY(SELECT substr(pointer, 2) FROM json_array_elements_text(
                            story.get(story.live(collection), '{key}')) pointer);
BEGIN
    fields := ARRAY(
        SELECT unnest(fields)
        UNION
        SELECT json_array_elements_text(flow_document -> 'fields') FROM inferred_schemas
        WHERE collection_name = collection AND flow_document ->> 'generation' = generation
          AND json_typeof(flow_document -> 'fields') = 'array' AND NOT forget);
    RETURN story.infer_schema(collection,
        agent.put(story.schema(fields, key, closed => true),
                  '{x-collection-generation-id}', to_json(generation)),
        fields);
END
$$;

-- Runs the queued publications, and the controllers until they rest. Returns
-- how many publications the controllers tried.
CREATE FUNCTION story.rest() RETURNS integer LANGUAGE sql AS $$
    SELECT count(*) FROM agent.run_publications();
    SELECT agent.run_controllers();
$$;

-- Ends the back-off of every failing controller, then lets all come to rest.
CREATE FUNCTION story.retry() RETURNS integer LANGUAGE sql AS $$
    SELECT agent.transact('UPDATE internal.tasks SET wake_at = now() WHERE wake_at > now()');
    SELECT story.rest();
$$;

-- The touch that every spec gets after 20 days.
CREATE FUNCTION story.touch(name text) RETURNS text LANGUAGE sql
RETURN agent.finish(agent.load_touch(name));

-- Says which streams a capture's endpoint holds from now on, each as "name" or
-- "name:key".
CREATE FUNCTION story.source_has(capture text, streams text[]) RETURNS text LANGUAGE sql AS $$
    SELECT agent.transact(format(
        $q$DELETE FROM agent.streams WHERE capture = %1$L;
           INSERT INTO agent.streams
           SELECT %1$L, split_part(s, ':', 1), coalesce(nullif(split_part(s, ':', 2), ''), 'id')
           FROM unnest(%2$L::text[]) s$q$, capture, streams));
    SELECT capture;
$$;

-- An auto-discover, whatever its schedule says: a publication's status, or 'nothing to publish'.
CREATE FUNCTION story.auto_discover(capture text) RETURNS text LANGUAGE sql
RETURN coalesce(agent.finish(agent.load_auto_discover(capture)), 'nothing to publish');

-- The same if it would be due after so much time, and otherwise 'not due'.
CREATE FUNCTION story.auto_discover_if_due(capture text, after interval DEFAULT '2 hours')
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    began timestamptz := clock_timestamp();
    status text := agent.finish(agent.load_auto_discover(capture, after));
BEGIN
    RETURN coalesce(status, CASE
        WHEN (story.status(capture) #>> '{auto_discover,last_success,ts}')::timestamptz > began
        THEN 'nothing to publish' ELSE 'not due' END);
END
$$;

CREATE FUNCTION story.status(name text) RETURNS json LANGUAGE sql
RETURN (SELECT status FROM controller_jobs JOIN live_specs ON id = live_spec_id
        WHERE catalog_name = name);

-- Sets one value in a controller's status, as the host's operator may.
CREATE FUNCTION story.edit_status(name text, path text[], value json) RETURNS text
LANGUAGE sql AS $$
    SELECT agent.transact(format('UPDATE controller_jobs SET status = %L WHERE live_spec_id = %L',
                                 story.put(story.status(name), path, value), (agent.live(name)).id));
    SELECT name;
$$;

-- One turn of a controller, as if so much time had passed.
CREATE FUNCTION story.turn(name text, after interval DEFAULT '0') RETURNS text LANGUAGE sql
RETURN coalesce(agent.finish(agent.transact(
                    format('SELECT agent.start_turn(%L, %L)', name, after))::integer),
                'nothing to publish');

-- The connector of a task's live build, or of the given one, emits a new config.
CREATE FUNCTION story.emit_config(task text, config json, build macaddr8 DEFAULT NULL)
RETURNS text LANGUAGE sql AS $$
    SELECT agent.transact(format(
        'INSERT INTO config_updates VALUES (%L, %L, now(), %L) ON CONFLICT (catalog_name) DO UPDATE
         SET build = excluded.build, ts = excluded.ts, flow_document = excluded.flow_document',
        task, emitter, json_build_object(
            'shard', json_build_object('kind', spec_type, 'name', task,
                                       'build', replace(emitter::text, ':', '')),
            'ts', now(), 'fields', json_build_object('config', config))), 'stats_loader')
    FROM agent.live(task), coalesce(build, last_build_id) emitter;
    SELECT task;
$$;
