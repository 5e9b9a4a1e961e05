\set scenes_echo :ECHO \set ECHO none
-- Scenes for the operator's tests. Each tenant has one dataflow, and its draft bears its name.
\ir orders.sql

CREATE FUNCTION story.queue_reset(tenant text, dry_run boolean DEFAULT false) RETURNS macaddr8
LANGUAGE sql AS $$
    SELECT story.draft_reset(tenant || '/orders', tenant);
    SELECT story.submit(tenant, dry_run);
$$;

CREATE FUNCTION story.reset(tenant text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    status text := (story.await(story.queue_reset(tenant))).status;
BEGIN
    PERFORM agent.run_controllers();
    RETURN status;
END
$$;

-- Inference sees the fields again. Only the collection's controller runs, unless all are to rest.
CREATE FUNCTION story.fields_return(tenant text, rest boolean DEFAULT true) RETURNS text
LANGUAGE sql AS $$
    SELECT story.infer(tenant || '/orders', story.order_fields());
    SELECT agent.finish(agent.load_controller(tenant || '/orders'));
    SELECT agent.run_controllers() WHERE rest;
    SELECT tenant;
$$;

-- The first schema since the reset comes without them, which starts the clock.
CREATE FUNCTION story.fields_stay_away(tenant text, policy text DEFAULT NULL) RETURNS text
LANGUAGE sql AS $$
    SELECT story.given(tenant || '/warehouse', story.put(story.live(tenant || '/warehouse'),
                       '{onIncompatibleSchemaChange}', to_json(policy)))
    WHERE policy IS NOT NULL;
    SELECT story.infer(tenant || '/orders', '{note}'), agent.run_controllers();
    SELECT tenant;
$$;

-- TENANT/s3 has hand-written bindings and autoDiscover.
CREATE FUNCTION story.file_source(tenant text) RETURNS text LANGUAGE sql AS $$
    SELECT story.given(tenant || '/logs', story.collection());
    SELECT story.given(tenant || '/s3', story.capture('source-s3',
        ARRAY[story.writes(tenant || '/logs', 'bucket/logs/'),
              story.writes(tenant || '/logs', 'bucket/old/', disable => true)],
        config => '{"bucket": "bucket"}', auto_discover => '{"addNewBindings": false}'));
    SELECT tenant;
$$;

-- Further sessions, for what must happen while a transaction is open.
CREATE FUNCTION story.in_session(session text, statements text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF array_position(agent.dblink_get_connections(), session) IS NULL THEN
        PERFORM agent.dblink_connect(session, format(
            'host=%L port=%s dbname=%L user=%L application_name=%L',
            coalesce(nullif(split_part(current_setting('unix_socket_directories'), ',', 1), ''),
                     'localhost'),
            current_setting('port'), current_database(), session_user, session));
    END IF;
    RETURN (SELECT string_agg(result, ', ')
            FROM agent.dblink(session, statements) AS remote (result text));
END
$$;

-- A statement's error with its SQLSTATE, or "ok". Whatever it changes is rolled back.
CREATE FUNCTION story.error_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RAISE SQLSTATE 'ST000';
EXCEPTION
    WHEN SQLSTATE 'ST000' THEN RETURN 'ok';
    WHEN OTHERS THEN RETURN SQLSTATE || ': ' || SQLERRM;
END
$$;
\set ECHO :scenes_echo
