-- Bringing the record up to date when a user's materialization has been committed, or when the
-- agent or a policy has changed one.

-- The build that stops a binding at a reset may also give its exclusion a hold.
CREATE FUNCTION simulation.may_have_hold(w simulation.wishes) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (w).was_held OR (w).kind = 'exclude' AND (w).liftable;

-- P10: when an entry that has had a hold goes, the history quotes it.
CREATE FUNCTION simulation.forget_wish(w simulation.wishes) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM simulation.wishes WHERE (task, resource, field) = (w.task, w.resource, w.field);
    IF simulation.may_have_hold(w) AND simulation.extension_is('paused') THEN
        -- Its hold is open until the sweep, and a task that takes this one's place may get it.
        w.task := 'heir of ' || w.task;
        w.doubtful := true;
        w.away := true;
        INSERT INTO simulation.wishes SELECT (w).* ON CONFLICT DO NOTHING;
    ELSIF w.was_held AND NOT w.doubtful AND simulation.extension_is('watching')
       AND NOT simulation.history_quotes(w) THEN
        PERFORM simulation.fail('P10', 'an entry went, and the history does not quote it', w);
    END IF;
END
$$;

CREATE FUNCTION simulation.accept_bindings(c simulation.copies, j simulation.jobs) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    built jsonb := (SELECT counters FROM simulation.seen WHERE name = c.name);
    helps boolean := (simulation.tenant_of(c.name)).resets = 'enforce' AND NOT j.raced;
    moved simulation.wishes[];
BEGIN
    -- A collection's only table may be taken for the only one that it had before.
    WITH tables AS (
        SELECT min(b.resource) AS was, min(m.resource) AS becomes
        FROM simulation.bindings b JOIN simulation.bindings_of(c.sent) m USING (collection)
        WHERE task = c.name GROUP BY collection HAVING count(*) = 1
    ), doubted AS (
        UPDATE simulation.wishes w SET doubtful = true FROM tables
        WHERE (task, resource) = (c.name, was) AND was <> becomes AND (away OR sheltered)
        RETURNING jsonb_populate_record(w, jsonb_build_object('resource', becomes, 'away', true)) AS wish)
    SELECT array_agg(wish) INTO moved FROM doubted;

    -- If a task is deleted and made again during one pause, nothing shows that it is another.
    IF c.sent IS NULL AND simulation.extension_is('paused') THEN
        DELETE FROM simulation.wishes w WHERE task = c.name AND NOT simulation.may_have_hold(w);
        UPDATE simulation.wishes SET doubtful = true, away = true WHERE task = c.name;
        DELETE FROM simulation.bindings WHERE task = c.name;
    END IF;

    PERFORM simulation.forget_wish(w)
    FROM simulation.wishes w JOIN simulation.bindings USING (task, resource)
    WHERE task = c.name AND (resource, collection) NOT IN (
        SELECT resource, collection FROM simulation.bindings_of(c.sent));
    DELETE FROM simulation.bindings
    WHERE task = c.name AND (resource, collection) NOT IN (
        SELECT resource, collection FROM simulation.bindings_of(c.sent));
    INSERT INTO simulation.wishes SELECT * FROM unnest(moved) ON CONFLICT DO NOTHING;

    -- Undo takes back a counter that was only written back, or that a consent had raised alike.
    PERFORM simulation.fail('P7', 'a backfill counter is below the one that was published',
                            c.name, resource)
    FROM simulation.bindings_of(c.sent) m
    JOIN simulation.bindings_of(story.live(c.name)) stored USING (resource)
    WHERE stored.backfill < m.backfill AND NOT (j.orphaned OR j.rewrites IS NOT NULL)
      AND NOT (j.rewritten AND (c.own IS NOT NULL OR m.policy = 'abort' AND m.backfill = stored.backfill + 1));

    -- A counter that is lower than the live one may be raised to that. The agent sees no reset in
    -- such a binding, or in one without _meta.path, unless an entry of it needs help. One that
    -- policy abort has put back gets none. A binding that is new by the commit has no rows to lose.
    INSERT INTO simulation.bindings AS b
    SELECT c.name, m.resource, m.n, m.collection, m.disabled, m.task_disabled, m.policy,
           counter, m.config,
           was.task IS NULL OR was.may_backfill OR counter < was.backfill,
           was.must_backfill IS TRUE AND m.backfill <= was.backfill
           AND (simulation.has_path(c.sent, m.resource) AND m.backfill = was.backfill
                OR helps AND EXISTS (
                    SELECT FROM simulation.entries_of(c.sent) e, simulation.collections k
                    WHERE (e.resource, k.name) = (m.resource, m.collection)
                      AND e.field <> ALL (k.projected)
                      AND (c.name, e.resource, e.field) NOT IN (
                          SELECT task, resource, field FROM simulation.wishes
                          WHERE overdue AND m.policy = 'abort')))
    FROM simulation.bindings_of(c.sent) m
    LEFT JOIN simulation.bindings was ON (was.task, was.resource) = (c.name, m.resource)
    LEFT JOIN simulation.bindings_of(story.live(c.name)) stored ON stored.resource = m.resource,
         least(stored.backfill, greatest(m.backfill, was.backfill, (built ->> m.resource)::integer,
                                         CASE WHEN j.raced AND was.task IS NULL THEN stored.backfill END)) counter
    ON CONFLICT (task, resource) DO UPDATE
    SET (n, disabled, task_disabled, policy, backfill, config, may_backfill, must_backfill) =
        (excluded.n, excluded.disabled, excluded.task_disabled, excluded.policy,
         excluded.backfill, excluded.config, excluded.may_backfill, excluded.must_backfill);
END
$$;

-- What a model means by lacking an entry: true if the entry stays, false if it goes, and NULL if
-- it may do either. One that is in doubt "stays", because that publication must be refused.
CREATE FUNCTION simulation.outlives(w simulation.wishes, c simulation.copies) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    stays boolean := CASE
        WHEN simulation.is_file(c, w.resource) THEN false
        WHEN w.away THEN true
        WHEN c.expect_pub_id >= w.returned OR w.returned IS NULL THEN false
        WHEN c.expect_pub_id IS NOT NULL THEN nullif(w.was_held, false)
        WHEN w.in_doubt AND (simulation.tenant_of(w.task)).resets <> 'enforce' THEN NULL
        ELSE w.in_doubt END;
BEGIN
    -- A pause refuses nothing, and its history does not show how a model was submitted.
    IF simulation.extension_is('paused') AND (NOT stays AND (w.away OR w.sheltered OR w.kind = 'exclude')
                                    OR stays AND NOT w.away AND c.expect_pub_id IS NULL
                                    OR w.away AND w.overdue) THEN
        RETURN NULL;
    END IF;
    RETURN stays;
END
$$;

-- The wish as it is, in each form that it may have.
CREATE FUNCTION simulation.forms_of(w simulation.wishes) RETURNS SETOF simulation.entry
LANGUAGE sql IMMUTABLE AS $$
    SELECT w.task, w.resource, w.field, CASE form WHEN 'exclude' THEN form ELSE w.kind END,
           nullif(form, 'exclude')
    FROM unnest(w.config || w.rivals) form
    UNION ALL
    SELECT w.task, w.resource, w.field, NULL, NULL WHERE w.doubtful
$$;

-- What one version of a model may make of each entry. A row without a kind is a removal.
CREATE FUNCTION simulation.readings_of(c simulation.copies) RETURNS SETOF simulation.entry
LANGUAGE plpgsql AS $$
DECLARE
    meant simulation.entry[] := ARRAY(
        SELECT (c.name, e.resource, e.field, e.kind, e.config)::simulation.entry
        FROM simulation.entries_of(c.sent) e);
    w simulation.wishes;
    stays boolean;
BEGIN
    -- Whoever wrote back what they had read from the draft still wants what was lifted then.
    meant := meant || ARRAY(
        SELECT h FROM unnest(c.hidden) h WHERE NOT simulation.is_file(c, resource)
           AND (resource, field) NOT IN (SELECT resource, field FROM unnest(meant)));
    RETURN QUERY SELECT * FROM unnest(meant);
    FOR w IN
        SELECT * FROM simulation.wishes
        WHERE task = c.name AND (resource, field) NOT IN (SELECT resource, field FROM unnest(meant))
    LOOP
        stays := simulation.outlives(w, c);
        IF stays IS NOT FALSE THEN
            RETURN QUERY SELECT * FROM simulation.forms_of(w);
        END IF;
        IF stays IS NOT TRUE THEN
            RETURN NEXT (w.task, w.resource, w.field, NULL, NULL)::simulation.entry;
        END IF;
    END LOOP;
END
$$;

-- All that a commit may make of a task's entries. Mostly there is one reading of each.
CREATE FUNCTION simulation.readings(of_task text, j simulation.jobs) RETURNS SETOF simulation.entry
LANGUAGE plpgsql AS $$
DECLARE
    c simulation.copies := (SELECT s FROM unnest(j.submitted) s WHERE name = of_task);
    later simulation.copies[] := ARRAY(SELECT r FROM unnest(j.rewrites) r WHERE name = of_task);
    is_unseen boolean := cardinality(later) > 0 OR j.orphaned;
    as_it_is simulation.entry[] := ARRAY(SELECT simulation.forms_of(w) FROM simulation.wishes w
                                         WHERE task = of_task);
    given simulation.entry[] := as_it_is;
    others simulation.entry[];
BEGIN
    IF c.name IS NOT NULL THEN
        given := ARRAY(SELECT simulation.readings_of(c));
    END IF;

    -- Undo makes the user's own model again of one that was written back too early for it.
    IF j.rewritten AND c.own IS NOT NULL THEN
        others := ARRAY(
            SELECT (task, resource, field, NULL, NULL)::simulation.entry FROM simulation.wishes
            WHERE task = of_task AND c.expect_pub_id IS NULL AND NOT simulation.has_path(c.own, resource)
              AND (resource, field) NOT IN (
                  SELECT e.resource, e.field FROM simulation.entries_of(c.own) e));
    END IF;

    -- The commit shows the draft as it is by then, and not the version that the agent loaded.
    IF is_unseen THEN
        PERFORM simulation.count('reached', 'a draft changed under its publication');
        others := others || as_it_is || ARRAY(SELECT simulation.readings_of(r) FROM unnest(later) r
                                              WHERE sent IS NOT NULL);

        -- The opposite entry of a later version may end one, and yet never be published itself.
        others := others || ARRAY(
            SELECT (task, resource, field, NULL, NULL)::simulation.entry
            FROM unnest(later) r, simulation.entries_of(r.sent) e
            JOIN unnest(given) g USING (resource, field) WHERE e.kind <> g.kind);
    END IF;

    -- A held entry that was put into the draft stays there, whatever happens to its hold meanwhile.
    -- And a spec that was written back may have gone with the copy that it was read from.
    others := others || ARRAY(SELECT simulation.forms_of(w) FROM simulation.wishes w
                              WHERE task = of_task AND (j.rewritten OR j.raced AND was_held
                                  AND (resource, field) NOT IN (
                                      SELECT e.resource, e.field FROM simulation.entries_of(c.sent) e)));

    -- A model that lacks what was once lifted from its draft may have been read from there.
    others := others || ARRAY(
        SELECT l FROM unnest(j.lifted) l
        WHERE task = of_task AND (is_unseen OR (resource, field) NOT IN (
                  SELECT e.resource, e.field FROM simulation.entries_of(c.sent) e)
              AND (j.rewritten OR NOT simulation.is_file(c, resource))));

    RETURN QUERY
        SELECT * FROM unnest(given || others)
        UNION ALL
        SELECT task, resource, field, NULL, NULL FROM unnest(others)
        WHERE (resource, field) NOT IN (SELECT resource, field FROM unnest(given));
END
$$;

-- Each entry that has an open hold, as its owner, collection, field and kind.
CREATE FUNCTION simulation.vouchers() RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(SELECT concat_ws(' ', story.owner_of(task), collection, field, kind)
                 FROM simulation.wishes JOIN simulation.bindings USING (task, resource)
                 WHERE away OR sheltered);
END
$$;

-- Of several readings, the one that the stored model shows counts. If it shows none, the entry
-- may be held in any of its forms, until its field returns.
CREATE FUNCTION simulation.accept_entries(of_task text, j simulation.jobs, vouchers text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    stored json := story.live(of_task);
    enforced boolean := (simulation.tenant_of(of_task)).resets = 'enforce';
    paused boolean := simulation.extension_is('paused');
    r record;
    w simulation.wishes;
    is_held boolean;
BEGIN
    FOR r IN
        SELECT resource, field, collection, was, s.kind IS NOT NULL AS is_stored, shown,
               CASE WHEN shown THEN s.kind WHEN configs IS NOT NULL THEN 'require'
                    WHEN excludes AND (paused OR NOT removes OR (was).away) THEN 'exclude' END AS kind,
               CASE WHEN shown THEN ARRAY[s.config] ELSE configs END AS configs,
               NOT shown AND (removes OR excludes AND configs IS NOT NULL AND (paused OR NOT enforced))
                   AS doubtful,
               CASE WHEN NOT shown AND excludes AND configs IS NOT NULL AND paused
                    THEN '{exclude}'::text[] END AS rival_kind,
               concat_ws(' ', of_task, resource, field) = ANY (at_reset) IS TRUE AS was_at_reset,
               field = ANY (projected) AS is_projected, NOT (disabled OR task_disabled) AS runs
        FROM (SELECT resource, field, array_agg(concat(kind, config)) AS forms,
                     array_agg(DISTINCT config) FILTER (WHERE kind = 'require') AS configs,
                     bool_or(kind = 'exclude') IS TRUE AS excludes, bool_or(kind IS NULL) AS removes
              FROM simulation.readings(of_task, j) GROUP BY 1, 2) readings
        JOIN (SELECT resource, collection FROM simulation.bindings WHERE task = of_task) b USING (resource)
        LEFT JOIN (SELECT resource, disabled, task_disabled FROM simulation.bindings_of(stored)) m
            USING (resource)
        LEFT JOIN simulation.collections k ON k.name = collection
        LEFT JOIN simulation.entries_of(stored) s USING (resource, field)
        LEFT JOIN (SELECT resource, field, x AS was FROM simulation.wishes x
                   WHERE task = of_task) known USING (resource, field),
             LATERAL (SELECT s.kind IS NOT NULL AND concat(s.kind, s.config) = ANY (forms)) x (shown)
        ORDER BY 1, 2
    LOOP
        w := r.was;
        IF r.kind IS DISTINCT FROM w.kind THEN
            is_held := w.away IS TRUE OR w.sheltered IS TRUE
                       OR w.kind IS NOT DISTINCT FROM 'exclude' AND NOT r.is_projected
                       OR concat_ws(' ', story.owner_of(of_task), r.collection, r.field, r.kind) = ANY (vouchers)
                       OR (of_task, r.resource, r.field) IN (
                           SELECT task, resource, field FROM unnest(j.submitted) c, unnest(c.hidden));

            -- After a race, an entry may be new now that was pre-existing when it was submitted.
            IF r.kind = 'require' AND r.runs AND NOT (r.is_projected OR is_held OR r.doubtful)
               AND enforced AND NOT paused AND (r.is_stored OR NOT j.raced) THEN
                PERFORM simulation.fail('P1', 'a new requirement of a missing field was accepted',
                                        of_task, r.resource, r.field);
            END IF;
            PERFORM simulation.forget_wish(w) WHERE w.kind IS NOT NULL;
            CONTINUE WHEN r.kind IS NULL;
            INSERT INTO simulation.wishes (task, resource, field, kind, config, liftable, sheltered)
            VALUES (of_task, r.resource, r.field, r.kind, r.configs[1],
                    j.raced OR is_held OR r.was_at_reset AND NOT r.runs, r.kind = 'require' AND is_held)
            RETURNING * INTO w;
        END IF;
        CONTINUE WHEN r.kind IS NULL;

        -- A user's own config takes the place of the one that was held. That ends the hold only if
        -- the field is there.
        IF r.is_stored AND r.configs[1] <> ALL (w.config || w.rivals) AND (r.is_projected OR NOT w.sheltered)
           OR w.doubtful THEN
            w.was_held := false;
            w.in_doubt := nullif(w.in_doubt OR w.away, true);
        END IF;
        UPDATE simulation.wishes
        SET config = r.configs[1], rivals = coalesce(r.configs[2:] || r.rival_kind, '{}'),
            doubtful = r.doubtful, away = away OR r.doubtful, liftable = liftable OR r.doubtful,
            was_held = w.was_held, in_doubt = w.in_doubt
        WHERE (task, resource, field) = (of_task, r.resource, r.field);
    END LOOP;
END
$$;

CREATE FUNCTION simulation.accept(j simulation.jobs) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c simulation.copies;
    vouchers text[] := simulation.vouchers();
    held simulation.wishes[] := ARRAY(
        SELECT w FROM simulation.wishes w, unnest(j.submitted) gone
        WHERE gone.sent IS NULL AND task = gone.name AND was_held AND simulation.extension_is('paused'));
BEGIN
    -- A task that is deleted hands its holds to one that is created with the same binding.
    -- Until a sweep has caught up with a pause, it may not. If someone else has created that task
    -- meanwhile, it gets only what was already put into the draft.
    UPDATE simulation.wishes w
    SET task = heir.name, doubtful = doubtful OR taken OR NOT simulation.extension_is('watching'),
        lapsed = CASE WHEN simulation.extension_is('watching') OR NOT lapsed THEN lapsed END
    FROM unnest(j.submitted) gone, unnest(j.submitted) heir, simulation.bindings_of(heir.sent) m,
         simulation.bindings b,
         LATERAL (SELECT EXISTS (SELECT FROM simulation.seen
                                 WHERE name = heir.name AND model IS NOT NULL)) x (taken)
    WHERE gone.sent IS NULL AND heir.spec_type = 'materialization' AND cardinality(j.submitted) > 1
      AND (NOT taken OR j.raced AND (w.resource, w.field) IN (
               SELECT resource, field FROM simulation.entries_of(story.live(heir.name))
               EXCEPT SELECT resource, field FROM simulation.wishes WHERE task = heir.name))
      AND (b.task, b.resource, b.collection) = (gone.name, m.resource, m.collection)
      AND w.resource = b.resource AND (w.was_held OR w.away OR w.in_doubt IS NULL)
      AND w.task = (SELECT min(task) FROM simulation.wishes
                    WHERE task IN (b.task, 'heir of ' || b.task) AND (resource, field) = (w.resource, w.field));

    -- So they may still be there for a task that takes the old name during that pause.
    INSERT INTO simulation.wishes SELECT * FROM unnest(held) ON CONFLICT DO NOTHING;

    FOREACH c IN ARRAY coalesce(j.submitted, '{}') LOOP
        IF c.spec_type = 'materialization' THEN
            PERFORM simulation.accept_bindings(c, j);
        ELSIF c.name = 'acme/files' THEN
            INSERT INTO simulation.file_sources VALUES (c.name, simulation.streams_of(c.sent))
            ON CONFLICT (name) DO UPDATE SET streams = excluded.streams;
        END IF;
    END LOOP;
    PERFORM simulation.accept_entries(name, j, vouchers)
    FROM (SELECT DISTINCT name FROM unnest(j.submitted || j.rewrites)
          WHERE spec_type = 'materialization' ORDER BY 1) tasks;
END
$$;

-- A sweep may disable what the policy of an overdue requirement says, and no more. So may a
-- commit that would undo that before it was built.
CREATE FUNCTION simulation.accept_disabling(of_task text, model json, due text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH overdue AS (
        SELECT resource, policy
        FROM simulation.wishes JOIN simulation.bindings USING (task, resource)
        JOIN simulation.collections k ON k.name = collection
        WHERE task = of_task AND field <> ALL (usable)
          AND (overdue OR away AND lapsed IS NOT TRUE AND task || ' ' || resource = ANY (due)))
    UPDATE simulation.bindings b
    SET disabled = b.disabled OR m.disabled AND (b.resource, 'disableBinding') IN (TABLE overdue),
        task_disabled = b.task_disabled
            OR m.task_disabled AND 'disableTask' IN (SELECT policy FROM overdue)
    FROM simulation.bindings_of(model) m
    WHERE (b.task, b.resource) = (of_task, m.resource)
      AND (m.disabled, m.task_disabled) <> (b.disabled, b.task_disabled);
END
$$;

-- During a pause, nothing stops a touch that was under way from undoing an amendment.
CREATE FUNCTION simulation.accept_overwriting(of_task text, model json) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.bindings b
    SET disabled = b.disabled AND (m.disabled OR NOT is_overdue),
        task_disabled = b.task_disabled AND (m.task_disabled OR NOT is_overdue),
        backfill = least(b.backfill, greatest(m.backfill, b.backfill - raised_unbuilt::integer)),
        may_refill = may_refill OR m.backfill < b.backfill
    FROM simulation.bindings_of(model) m,
         (SELECT EXISTS (SELECT FROM simulation.wishes WHERE task = of_task AND overdue)) o (is_overdue)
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
