-- Judging a materialization against its user's wishes.

-- One wish, with all that bears on it.
CREATE TYPE simulation.standing AS (
    wish simulation.wishes,
    binding simulation.bindings,
    here boolean,       -- the model has the entry
    present boolean,    -- the collection has the field
    due boolean,        -- this step is a sweep, the binding runs, and the grace period is over
    enforced boolean
);

CREATE FUNCTION simulation.fail(promise text, complaint text, w simulation.wishes) RETURNS void
LANGUAGE sql
RETURN simulation.fail(promise, complaint, (w).task, (w).resource, (w).field);

CREATE FUNCTION simulation.has_event(step simulation.step, w simulation.wishes, action text)
RETURNS boolean LANGUAGE sql STABLE
RETURN concat_ws(' ', (w).task, action, (w).field) = ANY ((step).events);

-- A requirement that is not in the model.
CREATE FUNCTION simulation.judge_absent(step simulation.step, s simulation.standing)
RETURNS simulation.wishes LANGUAGE plpgsql AS $$
DECLARE
    w simulation.wishes := s.wish;
BEGIN
    IF s.present THEN
        PERFORM simulation.fail('P2', 'a field is present, but its requirement is not', w);
    ELSIF NOT w.away AND NOT w.liftable THEN
        PERFORM simulation.fail('P1', 'a requirement was lifted outside a reset', w);
    ELSIF NOT w.away AND NOT (s.enforced OR w.sheltered OR (step.job).raced IS TRUE) THEN
        PERFORM simulation.fail('P7', 'a requirement was lifted in spite of the mode', w);
    ELSIF NOT w.away AND NOT simulation.has_event(step, w, 'held') THEN
        PERFORM simulation.fail('P9', 'a requirement was lifted without an event', w);
    END IF;
    w.away := true;
    w.sheltered := true;

    IF s.due AND w.lapsed IS NOT TRUE THEN
        w.overdue := true;
        IF w.lapsed IS NULL THEN
            w.lapsed := nullif(simulation.has_event(step, w, 'lapsed'), false);
        ELSIF (s.binding).policy = 'abort' THEN
            PERFORM simulation.fail('P4', 'policy abort was not applied', w);
        ELSIF (s.binding).policy = 'backfill' THEN
            w.lapsed := true;
            IF NOT simulation.has_event(step, w, 'lapsed') THEN
                PERFORM simulation.fail('P4', 'policy backfill was not applied', w);
            END IF;
        END IF;
    END IF;
    RETURN w;
END
$$;

-- A requirement that is in the model.
CREATE FUNCTION simulation.judge_required(step simulation.step, s simulation.standing,
                                          rebuilt boolean)
RETURNS simulation.wishes LANGUAGE plpgsql AS $$
DECLARE
    w simulation.wishes := s.wish;
    b simulation.bindings := s.binding;
    runs boolean := NOT (b.disabled OR b.task_disabled);
    action text;
BEGIN
    IF w.away AND w.task <> ALL (step.submitted) THEN
        action := CASE WHEN s.present THEN 'returning'
                       WHEN s.due AND b.policy = 'abort' THEN 'aborted'
                       WHEN (step.job).actor = 'sweep' AND w.overdue AND NOT runs THEN 'disabled'
                       WHEN (step.job).actor = 'sweep' AND (step.job).raced AND NOT runs
                       THEN 'superseded'
                  END;
        IF action IS NULL THEN
            PERFORM simulation.fail('P4', 'a requirement is back without its field or a policy', w);
        ELSIF NOT simulation.has_event(step, w, action) THEN
            PERFORM simulation.fail('P9', 'a requirement is back without an event', w);
        END IF;
    END IF;

    IF NOT s.present AND runs AND s.enforced AND b.collection = ANY (step.relaxed)
       AND b.policy <> 'abort' AND b.collection <> ALL (step.undeclared) THEN
        PERFORM simulation.fail('P1', 'a reset left a requirement that fails every build', w);
    END IF;

    -- A publication in flight may yet commit a lift that was made while this one was held.
    IF rebuilt AND runs AND s.present AND w.liftable
       AND NOT EXISTS (SELECT FROM simulation.jobs WHERE publication IS NOT NULL) THEN
        w.liftable := false;
        w.sheltered := false;
    END IF;
    w.away := false;
    w.doubtful := false;
    w.overdue := false;
    w.lapsed := false;
    RETURN w;
END
$$;

-- Returns whether the extension has taken a requirement out or put one back.
CREATE FUNCTION simulation.check_entries(step simulation.step, of_task text, model json,
                                         rebuilt boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    tenant simulation.tenants := simulation.tenant_of(of_task);
    r record;
    s simulation.standing;
    w simulation.wishes;
    runs boolean;
    moved boolean := false;
    may_lapse text[] := '{}';
BEGIN
    FOR r IN
        SELECT wish, b AS binding, resource, field, e.kind, e.config, awaits_schema,
               field = ANY (CASE wish.kind WHEN 'require' THEN usable ELSE projected END) AS present
        FROM (SELECT x AS wish, x.* FROM simulation.wishes x WHERE task = of_task) wish
        FULL JOIN simulation.entries_of(model) e USING (resource, field)
        LEFT JOIN (SELECT x AS b, resource, collection FROM simulation.bindings x
                   WHERE task = of_task) bound USING (resource)
        LEFT JOIN simulation.collections k ON k.name = collection
        ORDER BY resource, field
    LOOP
        w := r.wish;
        runs := NOT ((r.binding).disabled OR (r.binding).task_disabled);
        IF w.kind IS NULL OR r.kind <> w.kind THEN
            PERFORM simulation.fail('P7', 'the model has an entry that its user does not want',
                                    of_task, r.resource, r.field);
        ELSIF r.config <> ALL (w.config || w.rivals) THEN
            PERFORM simulation.fail('P2', 'a requirement has another config', w);
        ELSIF r.config IS NOT NULL THEN
            w.config := r.config;
            w.rivals := '{}';
        END IF;

        w.liftable := w.liftable OR r.awaits_schema OR (r.binding).collection = ANY (step.relaxed);
        s := (w, r.binding, r.kind IS NOT NULL, r.present IS TRUE,
              (step.job).job IS NULL AND tenant.grace_is_over AND NOT r.awaits_schema AND runs,
              tenant.resets = 'enforce');
        IF s.due AND w.lapsed IS NOT TRUE AND (s.binding).policy = 'backfill' THEN
            may_lapse := may_lapse || concat_ws(' ', of_task, 'lapsed', w.field);
        END IF;

        IF w.kind = 'exclude' AND s.here THEN
            w.sheltered := NOT s.present AND (w.sheltered OR rebuilt AND runs);
        ELSIF s.here THEN
            w := simulation.judge_required(step, s, rebuilt);
        ELSIF w.kind = 'require' AND NOT w.doubtful THEN
            w := simulation.judge_absent(step, s);
        ELSIF w.kind = 'require' AND NOT s.present THEN
            w.overdue := w.overdue OR s.due;
        ELSIF w.kind = 'require' OR NOT (s.enforced OR w.sheltered OR s.present) THEN
            DELETE FROM simulation.wishes
            WHERE (task, resource, field) = (of_task, w.resource, w.field);
            CONTINUE;
        ELSE
            PERFORM simulation.fail('P2', 'an exclusion is lost', w);
        END IF;

        moved := moved OR w.away <> (s.wish).away AND (w.away OR of_task <> ALL (step.submitted));
        IF w IS DISTINCT FROM r.wish THEN
            UPDATE simulation.wishes
            SET (config, rivals, doubtful, away, liftable, sheltered, overdue, lapsed) =
                (w.config, w.rivals, w.doubtful, w.away, w.liftable, w.sheltered, w.overdue,
                 w.lapsed)
            WHERE (task, resource, field) = (of_task, w.resource, w.field);
        END IF;
    END LOOP;

    IF (step.job).job IS NULL THEN
        PERFORM simulation.fail('P4', 'policy backfill was applied when it was not due', event)
        FROM unnest(step.events) event
        WHERE event ^@ (of_task || ' lapsed') AND event <> ALL (may_lapse);
    END IF;
    RETURN moved;
END
$$;

CREATE FUNCTION simulation.check_bindings(of_task text, model json) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    FOR r IN
        SELECT resource, m.backfill - b.backfill AS raised, may_backfill,
               (b.n, b.collection, b.disabled, b.task_disabled, b.policy, b.config) IS DISTINCT FROM
               (m.n, m.collection, m.disabled, m.task_disabled, m.policy, m.config) AS differs
        FROM (SELECT * FROM simulation.bindings WHERE task = of_task) b
        FULL JOIN simulation.bindings_of(model) m USING (resource)
    LOOP
        IF r.differs THEN
            PERFORM simulation.fail('P7', 'a binding is not as its user published it',
                                    of_task, r.resource);
        ELSIF r.raised < 0 THEN
            PERFORM simulation.fail('P3', 'a backfill counter went down', of_task, r.resource);
        ELSIF r.raised > r.may_backfill::integer THEN
            PERFORM simulation.fail('P3', 'a reset cost more than one backfill',
                                    of_task, r.resource);
        ELSIF r.raised = 1 THEN
            UPDATE simulation.bindings
            SET backfill = backfill + 1, may_backfill = false, must_backfill = false,
                raised_unbuilt = true
            WHERE (task, resource) = (of_task, r.resource);
        END IF;
    END LOOP;
END
$$;

-- P3, for the build that runs.
CREATE FUNCTION simulation.check_build(of_task text, built json) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.fail('P3', CASE kind WHEN 'exclude' THEN 'a build selects an excluded field'
                                  ELSE 'a build has a field without its requirement' END, w)
    FROM simulation.selections_of(built) s
    JOIN simulation.wishes w ON (w.task, w.resource) = (of_task, s.resource)
    WHERE field = ANY (selected) AND NOT doubtful
      AND (kind = 'exclude' OR (configs -> field)::text IS DISTINCT FROM config);
END
$$;

-- For a task whose row has changed. "as_built" is the agent's model, if it wrote the row.
CREATE FUNCTION simulation.check_task(step simulation.step, live simulation.changed, as_built text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    rebuilt boolean := md5(live.built_spec::text) IS DISTINCT FROM live.old_built_digest;
    basis text := coalesce(as_built, live.old_model);
BEGIN
    IF as_built IS NOT NULL THEN
        PERFORM simulation.accept_fixes(live.name, as_built::json, live.old_counters);
    END IF;
    IF (step.job).actor = 'sweep' THEN
        PERFORM simulation.accept_disabling(live.name, live.spec);
    END IF;
    IF live.name = ANY (step.submitted) AND NOT rebuilt AND NOT (step.job).orphaned
       AND live.name NOT IN (SELECT name FROM unnest((step.job).rewrites) WHERE model IS NULL) THEN
        PERFORM simulation.fail('P7', 'an edit was published, but does not run', live.name);
    ELSIF live.spec::text <> basis
          AND simulation.skeleton(live.spec::text) <> simulation.skeleton(basis) THEN
        PERFORM simulation.fail('P6', 'bytes outside the entries changed', live.name);
    END IF;

    PERFORM simulation.check_bindings(live.name, live.spec);
    PERFORM simulation.check_history(
        live, simulation.check_entries(step, live.name, live.spec, rebuilt));
    IF rebuilt THEN
        PERFORM simulation.check_build(live.name, live.built_spec);
        UPDATE simulation.bindings SET raised_unbuilt = false WHERE task = live.name AND raised_unbuilt;
    END IF;
END
$$;
