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

CREATE FUNCTION simulation.has_event(step simulation.step, w simulation.wishes, action text)
RETURNS boolean LANGUAGE sql STABLE
RETURN concat_ws(' ', (w).task, action, (w).field) = ANY ((step).events);

-- A requirement that is not in the model.
CREATE FUNCTION simulation.judge_absent(step simulation.step, s simulation.standing)
RETURNS simulation.wishes LANGUAGE plpgsql AS $$
DECLARE
    w simulation.wishes := s.wish;
BEGIN
    IF NOT step.watched THEN
        w.away := true;
        w.sheltered := true;
        w.was_held := true;
        RETURN w;
    ELSIF s.present THEN
        PERFORM simulation.fail('P2', 'a field is present, but its requirement is not', w);
    ELSIF NOT w.away AND NOT w.liftable THEN
        PERFORM simulation.fail('P1', 'a requirement was lifted outside a reset', w);
    ELSIF NOT w.away AND NOT (s.enforced OR w.sheltered OR (step.job).raced IS TRUE)
          AND (w.task, w.resource, w.field) NOT IN (
              SELECT task, resource, field FROM unnest((step.job).submitted) c, unnest(c.hidden)) THEN
        PERFORM simulation.fail('P7', 'a requirement was lifted in spite of the mode', w);
    ELSIF NOT w.away AND NOT simulation.has_event(step, w, 'held')
          AND NOT (w.sheltered AND w.was_held AND step.built ? w.task IS TRUE) THEN
        -- A hold that is still open has had that event, and a build may drop its entry again.
        PERFORM simulation.fail('P9', 'a requirement was lifted without an event', w);
    END IF;
    w.away := true;
    w.sheltered := true;
    w.was_held := true;
    w.overdue := false;

    IF s.due AND (s.wish).away AND w.lapsed IS NOT TRUE THEN
        IF (s.binding).policy = 'backfill' AND simulation.has_event(step, w, 'lapsed') THEN
            w.lapsed := true;
            IF NOT simulation.history_quotes(w) THEN
                PERFORM simulation.fail('P9', 'the history does not tell of a lapse', w);
            END IF;
        ELSIF NOT w.lapsed AND NOT step.catches_up THEN
            PERFORM simulation.fail(
                'P4', format('policy %s was not applied', (s.binding).policy), w);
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
    is_built boolean := (w.resource, w.field) IN (
        SELECT resource, field FROM simulation.entries_of((step.built ->> w.task)::json));
    action text;
BEGIN
    IF w.away AND NOT is_built THEN
        action := CASE WHEN s.present THEN 'returning'
                       WHEN s.due AND b.policy = 'abort' THEN 'aborted'
                       WHEN s.due AND b.policy = 'disableBinding' AND b.disabled
                            OR s.due AND b.policy = 'disableTask' AND b.task_disabled
                       THEN 'disabling'
                       WHEN w.overdue THEN CASE b.policy WHEN 'abort' THEN 'aborted' ELSE 'disabling' END
                  END;
        IF action IS NULL THEN
            PERFORM simulation.fail('P4', 'a requirement is back without its field or a policy', w);
        ELSIF NOT simulation.has_event(step, w, action) THEN
            PERFORM simulation.fail('P9', 'a requirement is back without an event', w);
        END IF;
    END IF;

    IF w.overdue AND is_built AND NOT (runs OR s.present) AND b.policy LIKE 'disable%' AND step.watched
       AND w.task <> ALL (step.submitted) AND NOT simulation.has_event(step, w, 'disabled') THEN
        PERFORM simulation.fail('P9', 'a policy was built, and no event says so', w);
    END IF;

    IF NOT s.present AND runs AND s.enforced AND b.collection = ANY (step.relaxed)
       AND b.collection <> ALL (step.undeclared) AND NOT w.overdue AND step.watched
       AND NOT (SELECT unseen FROM simulation.collections WHERE name = b.collection) THEN
        PERFORM simulation.fail('P1', 'a reset left a requirement that fails every build', w);
    END IF;

    -- A publication in flight may yet commit a lift that was made while this one was held.
    IF rebuilt AND runs AND s.present AND w.liftable
       AND NOT EXISTS (SELECT FROM simulation.jobs WHERE publication IS NOT NULL) THEN
        w.liftable := false;
        w.sheltered := false;
    END IF;
    w.overdue := NOT s.present AND NOT is_built AND (w.away OR w.overdue);
    IF w.away THEN
        w.returned := (agent.live(w.task)).last_pub_id;
        w.in_doubt := nullif(w.was_held, false);
    END IF;
    w.away := false;
    w.doubtful := false;
    w.lapsed := CASE WHEN s.present OR NOT w.lapsed THEN false END;
    RETURN w;
END
$$;

-- An exclusion that is in the model. Only a pause lets it leave.
CREATE FUNCTION simulation.judge_excluded(step simulation.step, s simulation.standing,
                                          rebuilt boolean)
RETURNS simulation.wishes LANGUAGE plpgsql AS $$
DECLARE
    w simulation.wishes := s.wish;
    b simulation.bindings := s.binding;
    runs boolean := NOT (b.disabled OR b.task_disabled);
BEGIN
    IF w.away AND NOT w.doubtful AND step.catches_up AND runs AND w.field = ANY (b.selected)
       AND NOT simulation.has_event(step, w, 'exposed') THEN
        PERFORM simulation.fail('P9', 'a task ran with an excluded field, and no event says so', w);
    END IF;
    IF w.away THEN
        w.returned := (agent.live(w.task)).last_pub_id;
        w.in_doubt := CASE WHEN NOT w.doubtful AND w.task <> ALL (step.submitted) THEN true END;
    END IF;
    w.sheltered := NOT s.present AND (
        w.sheltered OR rebuilt AND runs AND s.enforced AND NOT simulation.extension_is('paused'));
    w.was_held := w.was_held OR w.sheltered OR w.in_doubt IS TRUE;
    w.guards_parent := w.guards_parent OR w.sheltered;
    w.away := false;
    w.doubtful := false;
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
        IF r.kind = 'exclude' AND r.kind = ANY (w.rivals) THEN
            w.kind := r.kind;
            w.config := NULL;
            w.rivals := '{}';
        ELSIF w.kind IS NULL OR r.kind <> w.kind THEN
            PERFORM simulation.fail('P7', 'the model has an entry that its user does not want',
                                    of_task, r.resource, r.field);
        ELSIF r.config <> ALL (w.config || w.rivals) THEN
            PERFORM simulation.fail('P2', 'a requirement has another config', w);
        ELSIF r.config IS NOT NULL THEN
            w.config := r.config;
            w.rivals := '{}';
        END IF;

        w.liftable := w.liftable OR (r.awaits_schema OR (r.binding).collection = ANY (step.relaxed)) IS TRUE;
        s := (w, r.binding, r.kind IS NOT NULL, r.present IS TRUE,
              of_task || ' ' || r.resource = ANY (step.due),
              tenant.resets = 'enforce');
        IF s.due AND w.lapsed IS NOT TRUE AND (s.binding).policy = 'backfill' THEN
            may_lapse := may_lapse || concat_ws(' ', of_task, 'lapsed', w.field);
        END IF;

        IF w.kind = 'exclude' AND s.here THEN
            w := simulation.judge_excluded(step, s, rebuilt);
        ELSIF s.here THEN
            w := simulation.judge_required(step, s, rebuilt);
        ELSIF w.kind = 'require' AND NOT w.doubtful THEN
            w := simulation.judge_absent(step, s);
        ELSIF NOT step.watched OR w.kind = 'require' AND NOT s.present THEN
            w.away := true;
        ELSIF w.doubtful OR NOT (s.enforced OR w.sheltered OR s.present) THEN
            DELETE FROM simulation.wishes
            WHERE (task, resource, field) = (of_task, w.resource, w.field);
            CONTINUE;
        ELSE
            PERFORM simulation.fail('P2', 'an exclusion is lost', w);
        END IF;

        -- The history has said that a disabled binding's entry is saved, and a touch may drop it.
        moved := moved OR step.watched AND w.away <> (s.wish).away AND (w.away OR of_task <> ALL (step.submitted))
                          AND NOT (w.away AND (s.wish).was_held AND NOT runs AND step.built ? of_task IS TRUE);

        -- From now on, such a model lacks the entry only if its user wants that.
        IF s.here AND w.in_doubt IS NOT FALSE AND EXISTS (
            SELECT FROM unnest((step.job).submitted) c, simulation.entries_of(sent) e
            WHERE (name, e.resource, e.field) = (of_task, w.resource, w.field)
              AND expect_pub_id IS NULL) THEN
            w.in_doubt := CASE WHEN (step.job).rewrites IS NULL AND NOT (step.job).orphaned
                                    AND step.watched AND NOT (step.job).raced THEN false END;
        END IF;

        IF w IS DISTINCT FROM r.wish THEN
            UPDATE simulation.wishes
            SET (kind, config, rivals, doubtful, away, liftable, sheltered, overdue, lapsed,
                 was_held, guards_parent, returned, in_doubt) =
                (w.kind, w.config, w.rivals, w.doubtful, w.away, w.liftable, w.sheltered,
                 w.overdue, w.lapsed, w.was_held, w.guards_parent, w.returned, w.in_doubt)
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

-- A counter may rise once for a reset, under policy abort only by consent, and once for a refill.
CREATE FUNCTION simulation.check_bindings(step simulation.step, of_task text, model json)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    consented boolean := (SELECT s.consented FROM simulation.seen s WHERE name = of_task);
    r record;
BEGIN
    FOR r IN
        SELECT resource, m.backfill - b.backfill AS raised, may_backfill, may_refill, must_refill,
               b.policy, b.collection = ANY (step.relaxed) AS is_relaxed,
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
        ELSIF r.raised > r.may_backfill::integer + r.may_refill::integer THEN
            PERFORM simulation.fail('P3', 'a reset cost more than one backfill',
                                    of_task, r.resource);
        ELSIF r.raised = 0 AND r.must_refill THEN
            PERFORM simulation.fail('P3', 'rows may lack a required column', of_task, r.resource);
        ELSIF r.raised > 0 AND r.policy = 'abort' AND NOT r.may_refill AND NOT consented
              AND NOT (step.job).raced IS TRUE THEN
            PERFORM simulation.fail('P4', 'policy abort was overridden without consent',
                                    of_task, r.resource);
        ELSIF r.raised > 0 THEN
            PERFORM simulation.count('reached', 'a second backfill') WHERE r.may_refill;
            UPDATE simulation.bindings
            SET backfill = backfill + r.raised, may_backfill = false, must_backfill = false,
                may_refill = may_refill AND may_backfill AND r.raised = 1, must_refill = false,
                raised_unbuilt = true
            WHERE (task, resource) = (of_task, r.resource);
        END IF;

        IF r.policy = 'abort' AND r.is_relaxed AND step.built ? of_task AND consented IS NOT FALSE THEN
            IF r.raised > 0 AND NOT r.may_refill AND NOT (step.job).raced THEN
                PERFORM simulation.count('reached', 'a reset by consent');
                PERFORM simulation.fail('P9', 'a consent was used, and no event says so', of_task)
                WHERE of_task || ' accepted' <> ALL (step.events);
            END IF;
            UPDATE simulation.seen
            SET consented = CASE WHEN r.raised > 0 AND NOT r.may_refill AND NOT (step.job).raced
                                 THEN false END
            WHERE name = of_task;
        END IF;
    END LOOP;
END
$$;

-- P3, for the build that runs.
CREATE FUNCTION simulation.check_build(of_task text, built json) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.fail('P3', CASE
        WHEN field <> ALL (s.selected) THEN 'a build selects the parent of an excluded field'
        WHEN kind = 'exclude' THEN 'a build selects an excluded field'
        ELSE 'a build has a field without its requirement' END, w)
    FROM simulation.selections_of(built) s
    JOIN simulation.wishes w ON (w.task, w.resource) = (of_task, s.resource)
    JOIN simulation.bindings b ON (b.task, b.resource) = (of_task, s.resource)
    JOIN simulation.collections k ON k.name = collection
    WHERE NOT doubtful AND CASE
        WHEN field = ANY (s.selected)
        THEN kind = 'exclude' OR (configs -> field)::text IS DISTINCT FROM w.config
        ELSE field = 'n/x' AND guards_parent AND NOT unseen AND field = ANY (usable) AND 'n' = ANY (s.selected) END;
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
    IF simulation.extension_is('paused') AND live.name <> ALL (step.submitted) THEN
        PERFORM simulation.accept_overwriting(live.name, live.spec);
    END IF;
    PERFORM simulation.accept_disabling(live.name, live.spec, step.due);
    IF live.name = ANY (step.submitted) AND NOT rebuilt AND NOT (step.job).orphaned
       AND live.name NOT IN (SELECT name FROM unnest((step.job).rewrites) WHERE sent IS NULL)
       AND live.name NOT IN (     -- an added copy that is written back as it was is no edit
           SELECT name FROM unnest((step.job).submitted)
           WHERE (step.job).rewritten AND sent::text = original::text AND own::text = live.old_model) THEN
        PERFORM simulation.fail('P7', 'an edit was published, but does not run', live.name);
    ELSIF live.spec::text <> basis
          AND simulation.skeleton(live.spec::text) <> simulation.skeleton(basis) THEN
        PERFORM simulation.fail('P6', 'bytes outside the entries changed', live.name);
    END IF;

    PERFORM simulation.check_bindings(step, live.name, live.spec);
    PERFORM simulation.check_history(
        live, simulation.check_entries(step, live.name, live.spec, rebuilt));
    IF rebuilt THEN
        PERFORM simulation.check_build(live.name, live.built_spec) WHERE NOT simulation.extension_is('paused');
        UPDATE simulation.bindings b
        SET raised_unbuilt = backfill > (simulation.counters_of(live.built_spec) ->> resource)::integer IS TRUE,
            selected = coalesce(
            (SELECT s.selected FROM simulation.selections_of(live.built_spec) s
             WHERE s.resource = b.resource), selected)
        WHERE task = live.name;
    END IF;
END
$$;
