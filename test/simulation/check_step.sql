-- The checks after every step: finding what changed in the host, and judging each such spec.

-- What is known about the step that has just been played.
CREATE TYPE simulation.step AS (
    job simulation.jobs,    -- that it committed; NULL for a sweep
    submitted text[],       -- the specs that a user sent
    relaxed text[],         -- the collections that it reset, or gave their first schema since
    undeclared text[],      -- those whose write schema lost a field
    events text[]           -- the new ones, each as "name action field"
);

CREATE VIEW simulation.changed AS
SELECT catalog_name::text AS name, spec_type, l.xmin::text AS version, spec, built_spec,
       last_pub_id, id, journal_template_name AS generation,
       s.model AS old_model, s.built_digest AS old_built_digest, s.pub_id AS old_pub_id,
       s.counters AS old_counters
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
        IF e.action = 'failed' AND e.detail NOT LIKE '%is tried again%' THEN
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
    WHERE length(field) = 1;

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
        step.relaxed := step.relaxed || c.name;
    ELSIF c.awaits_schema AND strpos(live.spec::text, 'inferredSchemaIsNotAvailable') = 0 THEN
        c.awaits_schema := false;
        step.relaxed := step.relaxed || c.name;
    END IF;
    IF NOT c.declared @> was.declared THEN
        step.undeclared := step.undeclared || c.name;
    END IF;

    UPDATE simulation.collections
    SET (generation, declared, projected, usable, inferred, awaits_schema) =
        (c.generation, c.declared, c.projected, c.usable, c.inferred, c.awaits_schema)
    WHERE name = c.name;

    -- A binding whose first build is of the new generation has nothing to backfill, and a
    -- counter that was raised but has yet to run serves this reset too.
    IF c.generation <> was.generation THEN
        UPDATE simulation.bindings
        SET may_backfill = true, must_backfill = NOT (disabled OR task_disabled OR raised_unbuilt)
        WHERE collection = c.name;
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
    IF live.spec IS NULL THEN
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

-- After a commit, whose models as the agent built them are in "built"; or after a sweep.
CREATE FUNCTION simulation.check_changes(job simulation.jobs, built jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    step simulation.step := (job, '{}', '{}', '{}', simulation.read_events());
    changes simulation.changed[] := ARRAY(SELECT c FROM simulation.changed c ORDER BY name);
    live simulation.changed;
    copy simulation.copies;
    task text;
    tasks text[] := '{}';
    collections text[] := '{}';
BEGIN
    FOREACH live IN ARRAY changes LOOP
        IF live.spec_type = 'collection' THEN
            step := simulation.observe_collection(step, live);
            collections := collections || live.name;
        END IF;
    END LOOP;
    FOREACH copy IN ARRAY coalesce(job.submitted, '{}') LOOP
        PERFORM simulation.accept(copy, job);
        step.submitted := step.submitted || copy.name;
    END LOOP;
    FOREACH copy IN ARRAY coalesce(job.rewrites, '{}') LOOP
        CONTINUE WHEN copy.spec_type <> 'materialization';
        PERFORM simulation.accept_rewrite(copy);
    END LOOP;

    FOREACH live IN ARRAY changes LOOP
        IF live.spec_type = 'materialization' THEN
            PERFORM simulation.check_task(step, live, built ->> live.name);
            tasks := tasks || live.name;
        ELSIF live.name = 'acme/files' THEN
            PERFORM simulation.check_file_source(step, live, built ->> live.name);
        ELSIF live.spec::text IS DISTINCT FROM built ->> live.name THEN
            PERFORM simulation.fail('P5', 'a spec that no rule concerns was edited', live.name);
        END IF;
        INSERT INTO simulation.seen
        VALUES (live.name, live.version,
                CASE WHEN live.spec_type <> 'collection' THEN live.spec END,
                md5(live.built_spec::text), live.last_pub_id,
                CASE WHEN live.spec_type <> 'collection' AND live.spec IS NOT NULL
                     THEN coalesce(live.old_counters, '{}') || simulation.counters_of(live.built_spec)
                END)
        ON CONFLICT (name) DO UPDATE SET (version, model, built_digest, pub_id, counters) =
            (excluded.version, excluded.model, excluded.built_digest, excluded.pub_id,
             excluded.counters);
    END LOOP;

    -- Leaving a task alone can be wrong too.
    FOR task IN SELECT DISTINCT b.task FROM simulation.bindings b
                WHERE (job.job IS NULL OR collection = ANY (collections)) AND b.task <> ALL (tasks)
                ORDER BY 1 LOOP
        PERFORM simulation.check_entries(step, task, model::json, rebuilt => false)
        FROM simulation.seen WHERE name = task;
    END LOOP;

    IF job.job IS NULL THEN
        PERFORM simulation.check_gated(name, model::json) FROM simulation.seen
        WHERE name = 'acme/files';
    END IF;
    IF cardinality(changes) > 0 THEN
        UPDATE simulation.jobs SET raced = true WHERE NOT raced;
    END IF;
END
$$;
