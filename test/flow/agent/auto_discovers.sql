-- A capture's auto-discover, and the part of its controller's status that schedules it.

CREATE FUNCTION agent.auto_discovers(model json) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN json_typeof(model -> 'autoDiscover') IS NOT DISTINCT FROM 'object'
       AND NOT agent.is_disabled(model -> 'shards');

CREATE FUNCTION agent.auto_discover_interval(status jsonb) RETURNS interval LANGUAGE sql STABLE
RETURN coalesce(status #>> '{auto_discover,interval}', '2 hours')::interval;

-- The status with "next_at", if auto-discover is on. A time that is set already stands, even if
-- the interval has changed. Turning auto-discover off forgets all but its alert.
CREATE FUNCTION agent.schedule_auto_discover(live live_specs, status jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    model json := agent.mask(live.spec);
BEGIN
    IF agent.is_disabled(model -> 'shards') THEN
        RETURN status #- '{auto_discover,next_at}';
    ELSIF NOT agent.auto_discovers(model) THEN
        RETURN status - 'auto_discover';
    ELSIF status #>> '{auto_discover,next_at}' IS NULL THEN
        status['auto_discover'] := jsonb_strip_nulls(coalesce(
            nullif(status -> 'auto_discover', 'null'), '{}') || jsonb_build_object(
            'next_at', agent.auto_discover_interval(status) + coalesce(
                (status #>> '{auto_discover,last_success,ts}')::timestamptz, live.created_at)));
    END IF;
    RETURN status;
END
$$;

CREATE FUNCTION agent.auto_discover_is_due(status jsonb, after interval) RETURNS boolean
LANGUAGE sql
RETURN coalesce((status #>> '{auto_discover,next_at}')::timestamptz <= clock_timestamp() + after,
                false);

-- The status after an attempt. The third failure in a row alerts, and only a success ends that.
CREATE FUNCTION agent.note_auto_discover(capture text, status jsonb, outcome jsonb, failure text)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    ts timestamptz := outcome ->> 'ts';
    failures integer := coalesce((status #> '{auto_discover,failure,count}')::integer, 0) + 1;
    alerted jsonb := status #> '{alerts,auto_discover_failed,first_ts}';
BEGIN
    IF failure IS NULL THEN
        status := status #- '{auto_discover,failure}' #- '{alerts,auto_discover_failed}';
        status['auto_discover']['last_success'] := outcome;
        status['auto_discover']['next_at'] := to_jsonb(ts + agent.auto_discover_interval(status));
        RETURN CASE status -> 'alerts' WHEN '{}' THEN status - 'alerts' ELSE status END;
    END IF;

    outcome['errors'] := jsonb_build_array(
        jsonb_build_object('catalog_name', capture, 'detail', failure));
    status['auto_discover']['failure'] := jsonb_build_object(
        'count', failures, 'last_outcome', outcome,
        'first_ts', coalesce(status #> '{auto_discover,failure,first_ts}', outcome -> 'ts'));
    status['auto_discover']['next_at'] := to_jsonb(ts + least(failures, 12) * interval '10 minutes');
    IF failures >= 3 THEN
        status['alerts']['auto_discover_failed'] := jsonb_build_object(
            'state', 'firing', 'spec_type', 'capture', 'error', failure, 'count', failures,
            'first_ts', coalesce(alerted, outcome -> 'ts'),
            'last_ts', CASE WHEN alerted IS NOT NULL THEN ts END);
    END IF;
    RETURN status;
END
$$;

-- Discovers, and loads the publication of what has changed. If nothing has, there is no build,
-- and the status tells of a success.
CREATE FUNCTION agent.attempt_auto_discover(live live_specs, INOUT run_status jsonb,
                                            OUT started integer)
LANGUAGE plpgsql AS $$
DECLARE
    stored json := agent.mask(live.spec);
    outcome jsonb := jsonb_build_object('ts', clock_timestamp());
    m record;
BEGIN
    FOR m IN SELECT * FROM agent.merge(live.catalog_name, stored, stored -> 'autoDiscover'
                                       ->> 'addNewBindings' IS DISTINCT FROM 'true')
             ORDER BY spec_type
    LOOP
        IF m.spec_type = 'capture' AND NOT m.changed THEN
            run_status := agent.note_auto_discover(m.name, run_status, outcome, NULL);
            RETURN;
        ELSIF m.spec_type = 'capture' THEN
            started := agent.start_controller_build(live, run_status, format(
                'auto-discover changes (%s)', array_to_string(ARRAY(
                    SELECT coalesce(jsonb_array_length(m.changes -> change), 0) || ' ' || change
                    FROM unnest('{added,modified,removed}'::text[]) change), ', ')), m.model);
            UPDATE agent.builds SET discovery = outcome || m.changes WHERE build = started;
        ELSIF m.changed THEN
            INSERT INTO agent.specs (build, name, spec_type, drafted, expect_pub_id)
            VALUES (started, m.name, m.spec_type, m.model, agent.expected_pub_id(m.name))
            ON CONFLICT DO NOTHING;
        END IF;
    END LOOP;
END
$$;

-- A run that only auto-discovers: if that is on, and is due "after" so much time. Without a time
-- it ignores the schedule, as one that was already under way does.
CREATE FUNCTION agent.start_auto_discover(capture text, after interval DEFAULT NULL)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := agent.live(capture);
    status jsonb := agent.schedule_auto_discover(live, agent.read_status(live));
    started integer;
BEGIN
    IF agent.auto_discovers(agent.mask(live.spec))
        AND (after IS NULL OR agent.auto_discover_is_due(status, after)) THEN
        SELECT * INTO status, started FROM agent.attempt_auto_discover(live, status);
    END IF;
    IF started IS NULL THEN
        PERFORM agent.end_run(capture, status, agent.back_off(status));
    END IF;
    RETURN started;
END
$$;

CREATE FUNCTION agent.load_auto_discover(capture text, after interval DEFAULT NULL)
RETURNS integer LANGUAGE sql
RETURN agent.transact(format('SELECT agent.start_auto_discover(%L, %L)', capture, after))::integer;
