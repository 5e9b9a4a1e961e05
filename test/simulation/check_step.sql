-- The checks after every step: finding what changed in the host, and judging each such spec.

-- What is known about the step that has just been played.
CREATE TYPE simulation.step AS (
    job simulation.jobs,    -- that it committed; NULL for a sweep
    submitted text[],       -- the specs that a user sent
    relaxed text[],         -- the collections that it reset, or gave their first schema since
    undeclared text[],      -- those whose write schema lost a field
    events text[],          -- the new ones, each as "name action field"
    due text[],             -- for a sweep, each "task resource" whose grace period is over
    built jsonb,            -- by name, the models as the agent built them
    watched boolean,        -- no pause has kept the extension from answering for it
    catches_up boolean      -- it is the first sweep after a pause
);

CREATE VIEW simulation.changed AS
SELECT catalog_name::text AS name, spec_type, l.xmin::text AS version, spec, built_spec,
       last_pub_id, id, journal_template_name AS generation,
       s.model AS old_model, s.built_digest AS old_built_digest, s.pub_id AS old_pub_id,
       s.counters AS old_counters, s.edited
FROM live_specs l LEFT JOIN simulation.seen s ON s.name = catalog_name
WHERE s.version IS DISTINCT FROM l.xmin::text;

CREATE FUNCTION simulation.check_unchanged() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.fail('P8', 'a live spec changed without a commit or a sweep', name)
    FROM simulation.changed;
END
$$;

CREATE FUNCTION simulation.read_events() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    e record;
    events text[] := '{}';
    latest bigint := (TABLE simulation.bookmark);
BEGIN
    FOR e IN SELECT id, catalog_name, action, field, observed, detail FROM flowrules.events
             WHERE id > latest ORDER BY id LOOP
        IF e.action = 'failed' THEN
            PERFORM simulation.fail('error', 'a rule failed and stepped aside', e.detail);
        END IF;
        PERFORM simulation.count('event', CASE WHEN e.observed THEN '(observed)' ELSE e.action END);
        IF NOT e.observed THEN
            events := events || concat_ws(' ', e.catalog_name, e.action, e.field);
        END IF;
        latest := e.id;
    END LOOP;
    UPDATE simulation.bookmark SET event = latest WHERE event <> latest;
    RETURN events;
END
$$;

-- P2 and P7 for the renamed column of a collection, and P6 for the rest of its model.
CREATE FUNCTION simulation.check_alias(step simulation.step, live simulation.changed,
                                       INOUT c simulation.collections)
LANGUAGE plpgsql AS $$
DECLARE
    as_built json := step.built ->> live.name;
    stored text := simulation.alias_in(live.spec);
    versions text[] := ARRAY(SELECT simulation.alias_in(sent)
                             FROM unnest((step.job).submitted || (step.job).rewrites)
                             WHERE name = live.name);
    -- Outside a reset, a user who takes its location out of the schema loses it, as on a stock host.
    given_up boolean := live.name <> ALL (step.relaxed) AND 'c' <> ALL (c.declared)
                        AND EXISTS (SELECT FROM simulation.collections k
                                    WHERE k.name = live.name AND 'c' = ANY (k.declared));
BEGIN
    IF versions = '{}' OR (step.job).orphaned OR c.alias_kept AND simulation.extension_is('behind') THEN
        versions := versions || c.alias;
    END IF;

    -- Nothing tells whether a user or the agent took a kept one out during a pause.
    IF array_position(versions, stored) IS NOT NULL OR c.alias_kept AND c.alias IS NULL THEN
        c.alias := stored;
    ELSIF stored IS NOT NULL THEN
        PERFORM simulation.fail('P7', 'a collection has a projection that its user does not want',
                                live.name);
    ELSIF step.watched AND (c.alias_kept OR (simulation.tenant_of(live.name)).resets = 'enforce'
                                            AND NOT (c.unseen OR given_up)) THEN
        PERFORM simulation.fail('P2', 'a projection is lost', live.name);
    ELSIF NOT c.alias_kept THEN
        c.alias := NULL;
    END IF;
    c.alias_kept := CASE WHEN simulation.extension_is('paused') THEN c.alias_kept
                         ELSE c.alias IS NOT NULL AND 'r' <> ALL (c.usable)
                              AND (c.alias_kept OR simulation.alias_in(as_built) IS NULL) END;

    -- What an auto-discover did to a collection may be taken back whole.
    IF live.spec::text <> as_built::text
       AND NOT ((step.job).discovers AND live.last_pub_id = live.old_pub_id)
       AND agent.put(live.spec, '{projections}', NULL)::text
           <> agent.put(as_built, '{projections}', NULL)::text THEN
        PERFORM simulation.fail('P6', 'a collection changed outside its projections', live.name);
    END IF;
END
$$;

-- The two cases in which the return of "n/x" costs a second backfill.
CREATE FUNCTION simulation.allow_refills(step simulation.step, was simulation.collections)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    admitted boolean := 'n' = ANY (was.usable) AND NOT was.awaits_schema;
BEGIN
    UPDATE simulation.bindings b
    SET may_refill = true,
        must_refill = kind = 'require' AND step.watched AND away AND NOT (disabled OR task_disabled
            OR doubtful OR may_backfill OR raised_unbuilt
            OR task IN (SELECT name FROM unnest((step.job).submitted)))
    FROM (SELECT task AS of_task, resource, kind, away, sheltered, doubtful FROM simulation.wishes
          WHERE field = 'n/x') w
    WHERE (task, b.resource, collection) = (of_task, w.resource, was.name)
      AND CASE kind WHEN 'exclude' THEN 'n' = ANY (selected)
                    ELSE (away OR sheltered) AND admitted AND policy = 'backfill' END;
END
$$;

CREATE FUNCTION simulation.observe_collection(INOUT step simulation.step, live simulation.changed)
LANGUAGE plpgsql AS $$
DECLARE
    was simulation.collections := (SELECT c FROM simulation.collections c WHERE name = live.name);
    c simulation.collections := was;
BEGIN
    c.generation := live.generation;
    c.declared := simulation.declared_in(live.spec);
    SELECT coalesce(array_agg(field), '{}'),
           coalesce(array_agg(field) FILTER (WHERE inference ->> 'exists' <> 'CANNOT'), '{}')
    INTO c.projected, c.usable
    FROM json_to_recordset(live.built_spec -> 'projections') AS (field text, inference json)
    WHERE length(field) = 1 OR field = 'n/x';

    IF was.name IS NULL THEN
        INSERT INTO simulation.collections
        VALUES (live.name, c.generation, c.declared, c.projected, c.usable);
        RETURN;
    ELSIF c.generation <> was.generation THEN
        PERFORM simulation.count('reached', 'reset: ' || CASE
            WHEN (step.job).discovers THEN 'by a controller'
            WHEN (SELECT from_git FROM unnest((step.job).submitted) WHERE name = c.name)
            THEN 'from git' ELSE 'from the dashboard' END);
        c.inferred := '{}';
        c.awaits_schema := true;
        c.unseen := simulation.extension_is('paused');
        step.relaxed := step.relaxed || c.name;
    ELSIF c.awaits_schema AND strpos(live.spec::text, 'inferredSchemaIsNotAvailable') = 0 THEN
        c.awaits_schema := false;
        step.relaxed := step.relaxed || c.name;
    END IF;
    IF 'n/x' = ANY (c.usable) AND 'n/x' <> ALL (was.usable) THEN
        PERFORM simulation.allow_refills(step, was);
    END IF;
    c := simulation.check_alias(step, live, c);
    IF NOT c.declared @> was.declared OR c.alias IS NULL AND was.alias IS NOT NULL THEN
        step.undeclared := step.undeclared || c.name;
    END IF;

    UPDATE simulation.collections
    SET (generation, declared, projected, usable, inferred, awaits_schema, unseen, alias, alias_kept) =
        (c.generation, c.declared, c.projected, c.usable, c.inferred, c.awaits_schema, c.unseen,
         c.alias, c.alias_kept)
    WHERE name = c.name;

    -- A binding whose first build is of the new generation has nothing to backfill, and a
    -- counter that was raised but has yet to run serves this reset too.
    IF c.generation <> was.generation THEN
        UPDATE simulation.bindings
        SET may_backfill = true, must_backfill = NOT (disabled OR task_disabled OR raised_unbuilt),
            must_refill = false
        WHERE collection = c.name;
        UPDATE simulation.collections
        SET at_reset = ARRAY(SELECT concat_ws(' ', task, resource, field) FROM simulation.wishes)
        WHERE name = c.name;
        UPDATE simulation.wishes w SET lapsed = NULL FROM simulation.bindings b
        WHERE (b.task, b.resource, b.collection) = (w.task, w.resource, c.name) AND lapsed;
    END IF;
END
$$;

-- P9: a live spec's newest history row has its model, and says why if "explained".
CREATE FUNCTION simulation.check_history(live simulation.changed, explained boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    newest publication_specs := (SELECT h FROM publication_specs h WHERE live_spec_id = live.id
                                 ORDER BY pub_id DESC LIMIT 1);
BEGIN
    IF live.spec IS NULL OR simulation.extension_is('paused')
       OR live.last_pub_id = live.old_pub_id AND NOT explained THEN
        RETURN;
    ELSIF newest.pub_id IS DISTINCT FROM live.last_pub_id OR live.last_pub_id < live.old_pub_id THEN
        PERFORM simulation.fail('P9', 'last_pub_id is not that of the newest history row',
                                live.name);
    ELSIF newest.spec::text IS DISTINCT FROM live.spec::text
          AND live.last_pub_id IS DISTINCT FROM live.old_pub_id THEN
        PERFORM simulation.fail('P9', 'the history row does not have the stored model', live.name);
    ELSIF explained AND (live.last_pub_id = live.old_pub_id
                         OR strpos(coalesce(newest.detail, ''), 'flowrules') = 0) THEN
        PERFORM simulation.fail('P9', 'a change is not explained in the history', live.name);
    END IF;
END
$$;

-- Does the history of its task's latest commit or amendment give the text of an entry?
CREATE FUNCTION simulation.history_quotes(w simulation.wishes) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM live_specs l
        JOIN publication_specs h ON live_spec_id = l.id AND (pub_id = last_pub_id OR h.xmin = l.xmin),
             string_to_table(h.detail, E'\n') line, unnest(w.config || w.rivals) config
        WHERE catalog_name = w.task
          AND strpos(line, format('"%s"', w.field)) > 0 AND strpos(line, coalesce(config, '')) > 0);
END
$$;

-- Has nothing happened to a task but that requirements came back with their fields?
CREATE FUNCTION simulation.is_return(step simulation.step, live simulation.changed) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN live.name <> ALL (step.submitted) AND live.old_model IS NOT NULL
       AND ARRAY(SELECT b FROM simulation.bindings_of(live.spec) b)
           = ARRAY(SELECT b FROM simulation.bindings_of(live.old_model::json) b)
       AND (SELECT bool_and(was.kind IS NULL AND e.kind = 'require' AND field = ANY (usable)) IS TRUE
            FROM simulation.entries_of(live.spec) e
            FULL JOIN simulation.entries_of(live.old_model::json) was USING (resource, field)
            JOIN simulation.bindings b USING (resource)
            JOIN simulation.collections k ON k.name = collection
            WHERE task = live.name AND e.kind IS DISTINCT FROM was.kind);
END
$$;

-- After a commit, whose models as the agent built them are in "built"; or after a sweep.
CREATE FUNCTION simulation.check_changes(job simulation.jobs, built jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    step simulation.step := (job, '{}', '{}', '{}', simulation.read_events(), '{}', built,
                             job.job IS NULL OR simulation.extension_is('watching'),
                             job.job IS NULL AND simulation.extension_is('behind'));
    changes simulation.changed[] := ARRAY(SELECT c FROM simulation.changed c ORDER BY name);
    live simulation.changed;
    task text;
    tasks text[] := '{}';
    collections text[] := '{}';
BEGIN
    FOREACH live IN ARRAY changes LOOP
        IF simulation.extension_is('paused') AND live.spec::text IS DISTINCT FROM built ->> live.name THEN
            PERFORM simulation.fail('P11', 'a spec was edited during a pause', live.name);
        ELSIF live.spec_type = 'collection' THEN
            step := simulation.observe_collection(step, live);
            collections := collections || live.name;
        END IF;
    END LOOP;
    IF job.job IS NULL THEN
        step.due := ARRAY(
            SELECT b.task || ' ' || resource
            FROM simulation.bindings b JOIN simulation.collections ON name = collection
            WHERE NOT (disabled OR task_disabled OR awaits_schema)
              AND (simulation.tenant_of(b.task)).grace_is_over);
    ELSIF job.publication IS NOT NULL THEN
        step.submitted := ARRAY(SELECT name FROM unnest(job.submitted));
        PERFORM simulation.accept(job);
    END IF;

    FOREACH live IN ARRAY changes LOOP
        IF live.spec_type = 'materialization' THEN
            PERFORM simulation.check_task(step, live, built ->> live.name);
            IF live.last_pub_id IS DISTINCT FROM live.old_pub_id
               AND NOT simulation.is_return(step, live) THEN
                live.edited := live.last_pub_id;
            END IF;
            tasks := tasks || live.name;
        ELSIF live.name = 'acme/files' THEN
            PERFORM simulation.check_file_source(step, live, built ->> live.name);
        ELSIF live.spec_type <> 'collection' AND live.spec::text IS DISTINCT FROM built ->> live.name THEN
            PERFORM simulation.fail('P5', 'a spec that no rule concerns was edited', live.name);
        END IF;
        INSERT INTO simulation.seen
        VALUES (live.name, live.version,
                CASE WHEN live.spec_type <> 'collection' THEN live.spec END,
                md5(live.built_spec::text), live.last_pub_id,
                CASE WHEN live.spec_type <> 'collection' AND live.spec IS NOT NULL
                     THEN coalesce(live.old_counters, '{}') || simulation.counters_of(live.built_spec)
                END, live.edited)
        ON CONFLICT (name) DO UPDATE SET (version, model, built_digest, pub_id, counters, edited) =
            (excluded.version, excluded.model, excluded.built_digest, excluded.pub_id,
             excluded.counters, excluded.edited);
    END LOOP;

    -- Leaving a task alone can be wrong too.
    FOR task IN SELECT DISTINCT b.task FROM simulation.bindings b
                WHERE (job.job IS NULL OR collection = ANY (collections)) AND b.task <> ALL (tasks)
                ORDER BY 1 LOOP
        PERFORM simulation.check_entries(step, task, model::json, rebuilt => false)
        FROM simulation.seen WHERE name = task;
    END LOOP;

    IF job.job IS NULL THEN
        PERFORM simulation.fail('P2', 'a projection is lost', name) FROM simulation.collections
        WHERE step.catches_up AND alias IS DISTINCT FROM simulation.alias_in(story.live(name));
        DELETE FROM simulation.wishes WHERE step.catches_up
            AND (wishes.task, resource) NOT IN (SELECT b.task, b.resource FROM simulation.bindings b);
        UPDATE simulation.collections SET alias_kept = false
        WHERE step.catches_up AND (alias IS NULL OR 'r' = ANY (usable));
        PERFORM simulation.check_gated(name, model::json) FROM simulation.seen
        WHERE name = 'acme/files';
    END IF;
    IF cardinality(changes) > 0 THEN
        UPDATE simulation.jobs SET raced = true WHERE NOT raced;
    END IF;
END
$$;
