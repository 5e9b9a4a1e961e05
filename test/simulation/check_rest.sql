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

    -- A backfill takes place only once its binding runs.
    PERFORM simulation.fail('P9', 'a return has been built, and no event says so', of_task, field)
    FROM (SELECT DISTINCT ON (hold_id) catalog_name, action, collection, field FROM flowrules.events
          WHERE hold_id IS NOT NULL ORDER BY hold_id, id DESC) latest
    WHERE (catalog_name, action) = (of_task, 'returning')
      AND NOT EXISTS (SELECT FROM simulation.bindings b JOIN simulation.wishes w USING (task, resource)
                      WHERE (task, b.collection, w.field) = (of_task, latest.collection, latest.field)
                        AND (disabled OR task_disabled)
                        AND backfill > (SELECT (counters ->> resource)::integer
                                        FROM simulation.seen WHERE name = of_task));
    FOR r IN
        SELECT resource, must_backfill, s.backfill IS DISTINCT FROM b.backfill
               OR strpos(built::text, generation) = 0
               OR NOT (s.selected <@ wanted AND wanted <@ (s.selected || optional)) AS is_behind
        FROM (SELECT * FROM simulation.bindings JOIN simulation.collections ON name = collection
              WHERE task = of_task AND NOT (disabled OR task_disabled)) b
        FULL JOIN simulation.selections_of(built) s USING (resource),
             LATERAL (SELECT ARRAY(SELECT unnest(usable) EXCEPT SELECT field FROM simulation.wishes w
                                   WHERE (w.task, w.resource, kind) = (of_task, b.resource, 'exclude')),
                             -- A parent stands for its child, and a renamed column for its field.
                             ARRAY['n', CASE WHEN 'n' = ANY (s.selected) THEN 'n/x' END,
                                   CASE WHEN 'r' = ANY (s.selected) THEN 'c' END]) f (wanted, optional)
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
    PERFORM simulation.switch('resume');
    PERFORM simulation.finish_all();
    IF EXISTS (SELECT FROM internal.tasks WHERE wake_at > clock_timestamp()) THEN
        PERFORM agent.transact('UPDATE internal.tasks SET wake_at = now() WHERE wake_at > now()');
        PERFORM simulation.finish_all();
    END IF;
    FOR round IN 1 .. 6 LOOP
        IF round = 6 THEN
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
END
$$;
