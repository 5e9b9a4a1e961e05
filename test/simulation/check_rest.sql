-- Leaving a history alone, and judging where it comes to rest.

-- A task may go on failing only for what stock Flow would refuse too, and no rule may lift.
CREATE FUNCTION simulation.check_failing(of_task text, error text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.count('reached', 'at rest: a task fails, as in stock Flow');
    IF NOT EXISTS (
        SELECT FROM simulation.bindings b JOIN simulation.collections k ON k.name = collection
        WHERE task = of_task AND NOT (disabled OR task_disabled)
          AND (policy = 'abort' AND may_backfill OR EXISTS (
              SELECT FROM simulation.wishes w
              WHERE (w.task, w.resource) = (b.task, b.resource) AND kind = 'require'
                AND NOT away AND field <> ALL (usable)))) THEN
        PERFORM simulation.fail('rest', 'a controller fails for no reason', of_task, error);
    END IF;
END
$$;

-- What runs is the model, built against the collections as they are.
CREATE FUNCTION simulation.check_caught_up(of_task text, built json) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    PERFORM simulation.check_build(of_task, built);
    FOR r IN
        SELECT resource, must_backfill, s.backfill IS DISTINCT FROM b.backfill
               OR strpos(built::text, generation) = 0
               OR selected <> ARRAY(
                   SELECT unnest(usable) EXCEPT SELECT field FROM simulation.wishes w
                   WHERE (w.task, w.resource, kind) = (of_task, b.resource, 'exclude')
                   ORDER BY 1) AS is_behind
        FROM (SELECT * FROM simulation.bindings JOIN simulation.collections ON name = collection
              WHERE task = of_task AND NOT (disabled OR task_disabled)) b
        FULL JOIN simulation.selections_of(built) s USING (resource)
    LOOP
        IF r.is_behind THEN
            PERFORM simulation.fail('rest', 'what runs is not the model', of_task, r.resource);
        ELSIF r.must_backfill THEN
            PERFORM simulation.fail('P3', 'a reset cost no backfill', of_task, r.resource);
        END IF;
    END LOOP;
END
$$;

-- The controllers, the agent and the scheduled sweep go on until none has anything to do.
CREATE FUNCTION simulation.rest() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t record;
BEGIN
    PERFORM simulation.finish_all();
    IF EXISTS (SELECT FROM internal.tasks WHERE wake_at > clock_timestamp()) THEN
        PERFORM agent.transact('UPDATE internal.tasks SET wake_at = now() WHERE wake_at > now()');
        PERFORM simulation.finish_all();
    END IF;
    FOR round IN 1 .. 6 LOOP
        IF round = 6 THEN
            -- Each sweep tries again to disable a binding of a task that cannot be built.
            EXIT WHEN EXISTS (
                SELECT FROM simulation.wishes JOIN simulation.bindings USING (task, resource)
                JOIN story.failing c ON c.name = task
                WHERE away AND overdue AND policy = 'disableBinding' AND error IS NOT NULL);
            PERFORM simulation.fail('rest', 'the sweeps never come to rest');
        END IF;
        EXIT WHEN simulation.sweep() = 0 AND simulation.busy() = '{}';
        PERFORM simulation.finish_all();
    END LOOP;

    FOR t IN SELECT catalog_name AS name, built_spec, spec_type, error
             FROM live_specs JOIN controller_jobs ON live_spec_id = id
             WHERE spec_type = 'materialization' OR error <> 'auto-discover is backing off'
             ORDER BY 1 LOOP
        IF t.error IS NOT NULL THEN
            PERFORM simulation.check_failing(t.name, t.error);
        ELSE
            PERFORM simulation.check_caught_up(t.name, t.built_spec);
        END IF;
    END LOOP;

    PERFORM simulation.fail('P4', 'a policy to disable was not applied', w)
    FROM simulation.wishes w JOIN simulation.bindings USING (task, resource)
    JOIN simulation.collections k ON k.name = collection
    WHERE away AND NOT doubtful AND NOT lapsed AND NOT awaits_schema
      AND NOT (disabled OR task_disabled)
      AND (simulation.tenant_of(task)).grace_is_over
      AND NOT EXISTS (SELECT FROM story.failing WHERE name = task);
END
$$;
