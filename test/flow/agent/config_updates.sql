-- Publishing the config that a running connector has emitted, such as a refreshed token.

-- Loads its publication, if the controller has just been "told" of it or its retry is due "after"
-- so much time. Only an update from the live build counts.
CREATE FUNCTION agent.attempt_config_update(live live_specs, INOUT run_status jsonb, told boolean,
                                            after interval, OUT started integer)
LANGUAGE plpgsql AS $$
DECLARE
    document json := (SELECT agent.mask(flow_document) FROM config_updates
                      WHERE catalog_name = live.catalog_name AND build = live.last_build_id);
BEGIN
    IF document IS NULL OR (run_status #>> '{config_updates,build}')::macaddr8 < live.last_build_id THEN
        run_status := run_status - 'config_updates';
    END IF;
    IF document IS NULL OR NOT coalesce(
        (run_status #>> '{config_updates,next_attempt}')::timestamptz <= clock_timestamp() + after,
        told) THEN
        RETURN;
    END IF;

    started := agent.start_controller_build(
        live, run_status, 'publishing the config that the connector emitted',
        agent.put(agent.mask(live.spec), '{endpoint,connector,config}', document #> '{fields,config}'));
    UPDATE agent.builds SET config_build = (document #>> '{shard,build}')::macaddr8
    WHERE build = started;
END
$$;

-- Returns the controller's status.
CREATE FUNCTION agent.end_config_update(b agent.builds, failure text) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    IF failure IS NOT NULL THEN
        RETURN b.controller_status || jsonb_build_object('config_updates', jsonb_build_object(
            'next_attempt', clock_timestamp() + interval '10 minutes',
            'build', replace(b.config_build::text, ':', '')));
    END IF;
    DELETE FROM config_updates WHERE catalog_name = b.controller AND build < b.pub_id;
    RETURN b.controller_status - 'config_updates';
END
$$;
