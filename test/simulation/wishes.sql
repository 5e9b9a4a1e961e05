-- Bringing the record up to date when a user's materialization, or a sweep's, has been committed.

CREATE FUNCTION simulation.accept_bindings(c simulation.copies) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH removed AS (
        DELETE FROM simulation.bindings
        WHERE task = c.name AND (resource, collection) NOT IN (
            SELECT resource, collection FROM simulation.bindings_of(c.sent))
        RETURNING resource)
    DELETE FROM simulation.wishes WHERE task = c.name AND resource IN (TABLE removed);

    -- The agent sees no reset in a binding without _meta.path.
    INSERT INTO simulation.bindings AS b
    SELECT c.name, m.*, true FROM simulation.bindings_of(c.sent) m
    ON CONFLICT (task, resource) DO UPDATE
    SET (n, disabled, task_disabled, policy, backfill, config) =
            (excluded.n, excluded.disabled, excluded.task_disabled, excluded.policy,
             excluded.backfill, excluded.config),
        may_backfill = b.may_backfill OR excluded.backfill < b.backfill,
        must_backfill = b.must_backfill AND excluded.backfill <= b.backfill
            AND c.sent -> 'bindings' -> (excluded.n - 1)::integer #> '{resource,_meta}' IS NOT NULL;
END
$$;

-- A wish that the model lacks is taken back, unless its user could not have seen it.
CREATE FUNCTION simulation.accept_omissions(c simulation.copies, j simulation.jobs) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    w record;
BEGIN
    FOR w IN
        SELECT resource, field, kind, away,
               (resource, field, kind) IN (
                   SELECT e.resource, e.field, e.kind FROM simulation.entries_of(c.original) e)
                   AS was_copied,
               (task, resource, field) IN (
                   SELECT f.task, f.resource, f.field FROM unnest(j.in_force) f) AS was_live,
               task IN (SELECT name FROM unnest(j.rewrites)) AS was_rewritten
        FROM simulation.wishes
        WHERE task = c.name AND (resource, field) NOT IN (
            SELECT e.resource, e.field FROM simulation.entries_of(c.sent) e)
    LOOP
        IF w.kind = 'exclude' OR w.was_copied AND w.was_live AND NOT w.was_rewritten THEN
            DELETE FROM simulation.wishes
            WHERE (task, resource, field) = (c.name, w.resource, w.field);
        ELSIF (w.was_live OR NOT w.away) AND (w.was_copied OR c.expect_pub_id IS NULL) THEN
            PERFORM simulation.count('reached', 'an old copy may count as removing an entry');
            UPDATE simulation.wishes SET doubtful = true, away = true
            WHERE (task, resource, field) = (c.name, w.resource, w.field);
        END IF;
    END LOOP;
END
$$;

CREATE FUNCTION simulation.accept_entries(c simulation.copies, raced boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    e record;
BEGIN
    FOR e IN
        SELECT m.*, w.kind IS DISTINCT FROM m.kind AS is_new,
               w.away OR w.kind = 'exclude' AND m.field <> ALL (projected) AS is_held,
               disabled OR task_disabled OR m.field = ANY (projected) AS is_harmless
        FROM simulation.entries_of(c.sent) m
        JOIN simulation.bindings b ON (b.task, b.resource) = (c.name, m.resource)
        LEFT JOIN simulation.collections k ON k.name = b.collection
        LEFT JOIN simulation.wishes w
            ON (w.task, w.resource, w.field) = (c.name, m.resource, m.field)
        WHERE (w.kind, w.config, w.doubtful) IS DISTINCT FROM (m.kind, m.config, false)
    LOOP
        IF NOT e.is_new THEN
            UPDATE simulation.wishes SET config = e.config, doubtful = false
            WHERE (task, resource, field) = (c.name, e.resource, e.field);
            CONTINUE;
        END IF;

        -- After a race, an entry may be new now that was pre-existing when it was submitted.
        IF e.kind = 'require' AND NOT e.is_harmless AND e.is_held IS NOT TRUE
           AND (simulation.tenant_of(c.name)).resets = 'enforce'
           AND (NOT raced OR (e.resource, e.field) IN (
               SELECT resource, field FROM simulation.entries_of(story.live(c.name)))) THEN
            PERFORM simulation.fail('P1', 'a new requirement of a missing field was accepted',
                                    c.name, e.resource, e.field);
        END IF;
        DELETE FROM simulation.wishes WHERE (task, resource, field) = (c.name, e.resource, e.field);
        INSERT INTO simulation.wishes (task, resource, field, kind, config, liftable, sheltered)
        VALUES (c.name, e.resource, e.field, e.kind, e.config, raced OR e.is_held IS TRUE,
                e.kind = 'require' AND e.is_held IS TRUE);
    END LOOP;
END
$$;

CREATE FUNCTION simulation.accept(c simulation.copies, j simulation.jobs) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF c.spec_type = 'materialization' THEN
        PERFORM simulation.accept_bindings(c), simulation.accept_omissions(c, j),
                simulation.accept_entries(c, j.raced);
    ELSIF c.name = 'acme/files' THEN
        INSERT INTO simulation.file_sources VALUES (c.name, simulation.streams_of(c.sent))
        ON CONFLICT (name) DO UPDATE SET streams = excluded.streams;
    END IF;
END
$$;

-- Of a spec that was rewritten while its publication was queued, either version may count.
-- So an exclusion is taken as it has been stored, and a requirement that one has may come back.
CREATE FUNCTION simulation.accept_rewrite(c simulation.copies) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    stored json := story.live(c.name);
    was_live json := (SELECT model FROM simulation.seen WHERE name = c.name);
    e record;
BEGIN
    PERFORM simulation.count('reached', 'a draft changed under its publication');
    DELETE FROM simulation.wishes
    WHERE task = c.name AND kind = 'exclude' AND (resource, field, kind) NOT IN (
        SELECT x.resource, x.field, x.kind
        FROM unnest(ARRAY[c.model, stored]) version, simulation.entries_of(version) x);

    FOR e IN
        SELECT DISTINCT x.*
        FROM unnest(ARRAY[was_live, c.sent, c.model]) version, simulation.entries_of(version) x
        JOIN simulation.bindings b ON (b.task, b.resource) = (c.name, x.resource)
        ORDER BY 1, 2, 3, 4
    LOOP
        IF e.kind = 'require' THEN
            INSERT INTO simulation.wishes AS w
                (task, resource, field, kind, config, doubtful, away, liftable)
            VALUES (c.name, e.resource, e.field, e.kind, e.config, true, true, true)
            ON CONFLICT (task, resource, field) DO UPDATE SET rivals = w.rivals || e.config;
        ELSIF (e.resource, e.field, e.kind) IN (
            SELECT resource, field, kind FROM simulation.entries_of(stored)) THEN
            INSERT INTO simulation.wishes (task, resource, field, kind)
            VALUES (c.name, e.resource, e.field, e.kind)
            ON CONFLICT (task, resource, field) DO UPDATE
            SET kind = 'exclude', config = NULL, doubtful = false, away = false;
        END IF;
    END LOOP;
END
$$;

-- A sweep's publication may disable what an overdue requirement's policy says, and no more.
CREATE FUNCTION simulation.accept_disabling(of_task text, model json) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH overdue AS (
        SELECT resource, policy
        FROM simulation.wishes JOIN simulation.bindings USING (task, resource)
        JOIN simulation.collections k ON k.name = collection
        WHERE task = of_task AND away AND overdue AND field <> ALL (usable))
    UPDATE simulation.bindings b
    SET disabled = b.disabled OR m.disabled AND (b.resource, 'disableBinding') IN (TABLE overdue),
        task_disabled = b.task_disabled
            OR m.task_disabled AND 'disableTask' IN (SELECT policy FROM overdue)
    FROM simulation.bindings_of(model) m
    WHERE (b.task, b.resource) = (of_task, m.resource);
END
$$;

-- The agent itself disables what a policy says after a reset, and raises a lowered counter to the
-- one that it last built. In neither case does it backfill.
CREATE FUNCTION simulation.accept_fixes(of_task text, as_built json, counters jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.bindings b
    SET disabled = b.disabled OR stops_binding, task_disabled = b.task_disabled OR stops_task,
        backfill = CASE WHEN restores THEN m.backfill ELSE b.backfill END, must_backfill = false
    FROM simulation.bindings_of(as_built) m, simulation.bindings was, LATERAL (SELECT
        m.disabled AND NOT was.disabled AND was.may_backfill AND was.policy = 'disableBinding',
        m.task_disabled AND NOT was.task_disabled AND EXISTS (
            SELECT FROM simulation.bindings
            WHERE task = of_task AND may_backfill AND policy = 'disableTask'),
        m.backfill > was.backfill AND m.backfill = (counters ->> m.resource)::integer
    ) fix (stops_binding, stops_task, restores)
    WHERE (b.task, b.resource) = (of_task, m.resource)
      AND (was.task, was.resource) = (of_task, m.resource)
      AND (stops_binding OR stops_task OR restores);
END
$$;
