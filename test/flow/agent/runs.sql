-- The start and the end of a controller's run. It reads its status first and writes all of it
-- back last, over whatever was written meanwhile.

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

-- A status of another type, or of none, is started afresh.
CREATE FUNCTION agent.read_status(live live_specs) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    type text := initcap(live.spec_type::text);
    stored jsonb := (SELECT status FROM controller_jobs WHERE live_spec_id = live.id);
BEGIN
    RETURN CASE WHEN stored ->> 'type' = type THEN stored ELSE jsonb_build_object('type', type) END;
END
$$;

-- A failure backs off for longer than any test lasts. A message ends the wait.
CREATE FUNCTION agent.end_run(controller text, run_status jsonb, failure text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE controller_jobs
    SET status = run_status, error = failure, updated_at = now(),
        failures = CASE WHEN failure IS NULL THEN 0 ELSE failures + 1 END
    WHERE live_spec_id = (SELECT id FROM live_specs WHERE catalog_name = controller);

    IF failure IS NOT NULL THEN
        UPDATE internal.tasks SET wake_at = least(wake_at, now() + interval '1 day')
        WHERE task_id = (SELECT controller_task_id FROM live_specs WHERE catalog_name = controller);
    END IF;
END
$$;

-- Ends a run with the publication that it made.
CREATE FUNCTION agent.end_controller_build(b agent.builds, failure text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM agent.end_run(b.controller, CASE
        WHEN b.discovery IS NOT NULL THEN agent.note_auto_discover(
            b.controller, b.controller_status,
            b.discovery || jsonb_build_object('publish_result', jsonb_build_object('type', b.status)),
            failure)
        WHEN b.config_build IS NOT NULL THEN agent.end_config_update(b, failure)
        WHEN b.schema_md5 IS NOT NULL AND failure IS NULL THEN b.controller_status
            || jsonb_build_object('inferred_schema', jsonb_build_object('schema_md5', b.schema_md5))
        ELSE b.controller_status END, failure);
END
$$;

-- The error of a run that has nothing to publish, but waits to try something again.
CREATE FUNCTION agent.back_off(status jsonb) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN status -> 'auto_discover' ?& '{failure,next_at}' THEN 'auto-discover is backing off'
            WHEN status ? 'config_updates' THEN 'the config update is backing off' END;
