-- The stand-in's steps for an actor's oldest publication. A step first takes those before it,
-- if no publication is ready for it.

CREATE FUNCTION simulation.oldest(of_actor text, at_stage text) RETURNS simulation.jobs
LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT j FROM simulation.jobs j WHERE actor = of_actor AND stage = at_stage
            ORDER BY job LIMIT 1);
END
$$;

-- "turn" is the stand-in's start_turn, start_touch or start_auto_discover. A controller does
-- one thing at a time.
CREATE FUNCTION simulation.start_controller(spec text, turn text) RETURNS simulation.jobs
LANGUAGE plpgsql AS $$
DECLARE
    started integer;
    j simulation.jobs;
BEGIN
    IF simulation.is_queued(spec) OR NOT EXISTS (
        SELECT FROM live_specs l JOIN internal.tasks ON task_id = controller_task_id
        WHERE catalog_name = simulation.full_name(start_controller.spec)
          AND CASE turn WHEN 'start_turn' THEN wake_at <= clock_timestamp()
                        ELSE l.spec IS NOT NULL END) THEN
        RETURN NULL;
    END IF;

    started := agent.call(turn, simulation.full_name(spec));
    IF started IS NOT NULL THEN
        INSERT INTO simulation.jobs (actor, build, stage, discovers)
        VALUES (spec, started, 'loaded', turn = 'start_auto_discover') RETURNING * INTO j;
    END IF;
    RETURN j;
END
$$;

CREATE FUNCTION simulation.load(of_actor text) RETURNS simulation.jobs LANGUAGE plpgsql AS $$
DECLARE
    j simulation.jobs := simulation.oldest(of_actor, 'queued');
BEGIN
    IF j.job IS NULL THEN
        RETURN simulation.start_controller(of_actor, 'start_turn');
    END IF;

    j.build := agent.load(j.publication);
    UPDATE simulation.jobs SET stage = 'loaded', build = j.build, submitted = ARRAY(
        SELECT c FROM simulation.copies c JOIN simulation.drafts d USING (draft)
        WHERE draft = of_actor AND is_sent
          AND d.id = (SELECT draft_id FROM publications WHERE id = j.publication) ORDER BY name)
    WHERE job = j.job RETURNING * INTO j;
    RETURN j;
END
$$;

CREATE FUNCTION simulation.validate(of_actor text) RETURNS simulation.jobs
LANGUAGE plpgsql AS $$
DECLARE
    j simulation.jobs := simulation.oldest(of_actor, 'loaded');
BEGIN
    IF j.job IS NULL THEN
        j := simulation.load(of_actor);
    END IF;
    IF j.job IS NOT NULL THEN
        PERFORM agent.validate(j.build);
        UPDATE simulation.jobs SET stage = 'validated' WHERE job = j.job;
    END IF;
    RETURN j;
END
$$;

-- By name, what a user has made of the specs of a build since it was loaded: in the same draft, or
-- by another publication that has used the draft up. A deletion is an empty model.
CREATE FUNCTION simulation.later_versions(j simulation.jobs) RETURNS json LANGUAGE plpgsql AS $$
BEGIN
    IF j.publication IS NULL THEN
        RETURN NULL;
    ELSIF simulation.draft_id(j.actor) IS DISTINCT FROM
        (SELECT draft_id FROM publications WHERE id = j.publication) THEN
        RETURN (SELECT json_object_agg(name, model) FROM simulation.seen);
    END IF;
    RETURN (SELECT json_object_agg(name, coalesce(c.sent, '{}'))
            FROM simulation.copies c LEFT JOIN unnest(j.submitted) loaded USING (name)
            WHERE c.draft = j.actor AND c.is_sent
              AND (c.sent::text IS DISTINCT FROM loaded.sent::text OR name IN (
                  -- It joined the draft after this publication was queued.
                  SELECT catalog_name FROM draft_specs s JOIN publications p USING (draft_id)
                  WHERE p.id = j.publication AND s.created_at > p.created_at)));
END
$$;

-- Ends a publication, unless it is stale and has to be validated again. With "breaks", it
-- fails for a reason of the agent's own.
CREATE FUNCTION simulation.commit(of_actor text, breaks boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    j simulation.jobs := simulation.oldest(of_actor, 'validated');
    specs agent.specs[];
    later json;
    status text;
BEGIN
    IF j.job IS NULL THEN
        j := simulation.validate(of_actor);
    END IF;
    IF j.job IS NULL THEN
        RETURN;
    END IF;

    specs := ARRAY(SELECT s FROM agent.specs s WHERE build = j.build);
    later := simulation.later_versions(j);
    status := CASE WHEN breaks THEN agent.transact(format(
                       'SELECT agent.report(%s, %L)', j.build, 'testFailed'))
                   ELSE agent.commit(j.build, rebuild => false) END;
    PERFORM simulation.count('build', CASE WHEN j.publication IS NULL THEN 'controller'
                                           WHEN j.dry_run THEN 'dry run'
                                           ELSE 'user' END || ': ' || status);
    IF status = 'stale' THEN
        UPDATE simulation.jobs SET stage = 'loaded' WHERE job = j.job;
    ELSE
        DELETE FROM simulation.jobs WHERE job = j.job;
    END IF;

    IF status = 'success' AND NOT j.dry_run THEN
        IF j.publication IS NOT NULL
            AND NOT EXISTS (SELECT FROM drafts WHERE id = simulation.draft_id(of_actor)) THEN
            PERFORM simulation.forget_draft(of_actor)
            WHERE simulation.draft_id(of_actor) IS NOT NULL;
        END IF;
        PERFORM simulation.check_step('commit', j, specs, later);
    ELSE
        PERFORM simulation.check_unchanged();
        PERFORM simulation.check_failure(j, specs, status), simulation.check_undone(of_actor);
    END IF;
END
$$;

-- The actors that have something to do.
CREATE FUNCTION simulation.busy() RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT actor FROM simulation.jobs
        UNION
        SELECT simulation.short_name(catalog_name)
        FROM internal.tasks JOIN live_specs ON controller_task_id = task_id
        WHERE wake_at <= clock_timestamp()
        ORDER BY 1);
END
$$;

CREATE FUNCTION simulation.finish_all() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    actors text[];
    actor text;
BEGIN
    FOR round IN 1 .. 20 LOOP
        actors := simulation.busy();
        IF actors = '{}' THEN
            RETURN;
        END IF;
        FOREACH actor IN ARRAY actors LOOP
            PERFORM simulation.commit(actor, breaks => false);
        END LOOP;
    END LOOP;
    PERFORM simulation.fail('rest', 'the controllers never come to rest', VARIADIC actors);
END
$$;
