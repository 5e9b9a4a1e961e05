-- The steps of a publication as tests call them: each in transactions of its
-- own on the agent's connection, with the agent's retries.

CREATE FUNCTION agent.load(publication macaddr8) RETURNS integer LANGUAGE sql
RETURN agent.call('read_publication', publication, 'REPEATABLE READ')::integer;

CREATE FUNCTION agent.validate(build integer) RETURNS text LANGUAGE sql STRICT
RETURN agent.call('check_build', build, 'REPEATABLE READ');

-- Commits, and repeats after a serialization failure. Returns the last error.
CREATE FUNCTION agent.try_commit(build integer, OUT code text, OUT message text)
LANGUAGE plpgsql AS $$
DECLARE
    context text;
BEGIN
    FOR retry IN 0 .. 10 LOOP
        BEGIN
            PERFORM agent.call('write', build, 'REPEATABLE READ');
            code := NULL;
            message := NULL;
        EXCEPTION WHEN OTHERS OR query_canceled THEN
            GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
                                    context = PG_EXCEPTION_CONTEXT;
            -- An error of the caller's own, such as a cancel, is not the commit's.
            IF context NOT LIKE '%dblink connection%' THEN
                RAISE;
            END IF;
        END;
        EXIT WHEN code IS DISTINCT FROM '40001';
        PERFORM pg_sleep_for(random() * retry_pause) FROM agent.settings;
    END LOOP;
END
$$;

-- Ends a validated build and returns its status. After a failed check it builds
-- again, or without "rebuild" returns 'stale' and leaves the build as loaded.
CREATE FUNCTION agent.commit(build integer, rebuild boolean DEFAULT true) RETURNS text
LANGUAGE plpgsql STRICT AS $$
DECLARE
    b agent.builds;
    error record;
BEGIN
    FOR attempt IN 1 .. 10 LOOP
        b := agent.build_at(build, 'validated');
        IF b.status <> 'success' OR b.dry_run THEN
            RETURN agent.call('report', build);
        END IF;

        error := agent.try_commit(build);
        IF error.code IS NULL THEN
            PERFORM agent.call('conclude', build);
            RETURN 'success';
        END IF;
        EXIT WHEN error.code <> 'FA002' OR attempt = 10;

        PERFORM agent.call('discard_validation', build);
        IF NOT rebuild THEN
            RETURN 'stale';
        END IF;
        PERFORM agent.validate(build);
    END LOOP;

    RETURN agent.transact(format('SELECT agent.report(%s, %L, %L)', build,
        CASE error.code WHEN 'FA002' THEN 'buildIdLockFailure' ELSE 'publishFailed' END,
        error.message));
END
$$;

-- Takes a build through the steps that it has left.
CREATE FUNCTION agent.finish(build integer) RETURNS text LANGUAGE plpgsql STRICT AS $$
BEGIN
    PERFORM agent.validate(b.build) FROM agent.builds b
    WHERE b.build = finish.build AND b.step = 'loaded';
    RETURN agent.commit(build);
END
$$;

-- Runs each queued publication that has not been loaded, oldest first.
CREATE FUNCTION agent.run_publications() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT agent.finish(agent.load(id))
    FROM (SELECT id FROM publications p
          WHERE id IN (SELECT task_id FROM internal.tasks WHERE wake_at <= clock_timestamp())
            AND job_status ->> 'type' = 'queued'
            AND NOT EXISTS (SELECT FROM agent.builds WHERE publication_id = p.id)
          ORDER BY id) queued
$$;

-- The newest build in flight that writes a spec, for callers without variables.
CREATE FUNCTION agent.build_of(spec text) RETURNS integer LANGUAGE sql
RETURN (SELECT max(build) FROM agent.specs WHERE name = spec);
