-- Judging a build that failed. Stock Flow may refuse much, but not an entry that may be lifted.

-- Whether the design lets an entry of a missing field be lifted, as far as the record can tell.
-- "drafted" is the collection's model in the same build, if it has one.
CREATE FUNCTION simulation.may_be_lifted(copies simulation.copies[], task text,
                                         k simulation.collections, drafted json, field text, kind text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_live boolean := simulation.has_entry(((simulation.seen(task)).reading).entries, k.name, field, kind);
    is_reset boolean := coalesce(drafted ->> 'reset' = 'true', false);
BEGIN
    IF kind = 'exclude' AND (is_live OR field = 'n') THEN
        RETURN true;
    ELSIF drafted IS NOT NULL
        AND ARRAY[field, replace(field, 'r', 'c')] && simulation.minus(k.declared, simulation.declared_in(drafted)) THEN
        RETURN false;
    ELSIF is_reset AND (is_live OR kind = 'exclude' AND field = ANY (k.projected)) THEN
        RETURN true;
    ELSIF field <> ALL (k.taken) OR kind = 'require' AND field = ANY (k.put_back) THEN
        RETURN false;
    END IF;

    -- Each of its bindings that has the entry carries it, or else a hold of the same tenant vouches for it.
    RETURN is_live OR EXISTS (
        SELECT FROM unnest(copies), simulation.read(sent) r
        WHERE name = task AND simulation.has_entry(r.held, k.name, field, kind)
          AND NOT simulation.has_entry(simulation.minus(r.entries, r.held), k.name, field, kind)
    ) OR EXISTS (
        SELECT FROM simulation.seen
        WHERE left(name, 5) = left(task, 5) AND simulation.has_entry((reading).held, k.name, field, kind));
END
$$;

-- Whether a column is re-typed as on stock: that of "b" is not what the model's entries ask for, or
-- a schema that admits anything has had a say. A build reads that before it is published.
CREATE FUNCTION simulation.is_retyped(of_task text, r simulation.reading) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM agent.tables t JOIN unnest(r.bindings) b ON t.path::jsonb ->> 0 = b.resource
        WHERE task = of_task AND (
            (columns ->> 'b' = 'string') <> EXISTS (
                SELECT FROM unnest(r.entries) e WHERE (e.resource, field, kind) = (b.resource, 'b', 'require'))
            OR 'typo' = ANY ((simulation.collection(b.source)).admits)
            OR EXISTS (SELECT FROM inferred_schemas WHERE collection_name = b.source
                       AND schema ->> 'additionalProperties' = 'true')
            OR (columns - 'n') @? '$.* ? (@ == "json")'));
END
$$;

-- One error of a build that met no race. It had the user's "copies", and "models" by name.
CREATE FUNCTION simulation.check_error(copies simulation.copies[], models json, task text, error text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_refusal boolean := task IS NULL;
    collection text := substring(error, 'collection "?([a-z]+/[a-z]+)');
    drafted json := models -> collection;
    named text[] := regexp_match(error, '^(require|exclude)d (?:projection|field) "?([a-z/]+)');
BEGIN
    -- A refusal of the extension's has no scope, but names the task.
    task := coalesce(task, substring(error, 'materialization ([a-z]+/[a-z]+)'));
    PERFORM simulation.count('reached', 'an error is judged');
    IF error LIKE '%both required and excluded' OR error LIKE 'parsing %' THEN
        PERFORM simulation.fail('P6', 'the agent cannot use a model', task, error);
    ELSIF named IS NOT NULL THEN
        PERFORM simulation.fail('P1', 'an entry that may be lifted fails a build', task, error)
        WHERE simulation.may_be_lifted(copies, task, simulation.collection(collection), drafted,
                                       named[2], named[1]);
    ELSIF error LIKE '%was reset, and%abort' THEN
        PERFORM simulation.fail('P1', 'an accepted reset is refused', task, error)
        WHERE (simulation.seen(task)).consent = 'given' AND drafted ->> 'reset' = 'true'
          AND task NOT IN (SELECT name FROM unnest(copies));
    ELSIF error LIKE '%was re-typed%' THEN
        PERFORM simulation.fail('P3', 'a build failed for want of a held entry', task, error)
        WHERE NOT simulation.is_retyped(task, simulation.read(coalesce(models -> task, story.live(task))));
    ELSIF error LIKE '%not at the expected publication' THEN
        PERFORM simulation.fail('P11', 'a copy that was added to a draft is stale', task)
        WHERE task NOT IN (SELECT name FROM unnest(copies));
    ELSIF error LIKE 'location % of projection r %' THEN
        PERFORM simulation.fail('P2', 'a kept rename fails a build', task, error)
        WHERE simulation.has_entry(((simulation.seen(task)).reading).entries, '', 'r', 'projection')
          AND 'c' <> ALL ((simulation.collection(task)).projected);
    ELSIF is_refusal THEN
        PERFORM simulation.fail('P8', 'a commit that met no race is refused', error);
    END IF;
END
$$;

-- Prepare itself refuses a new requirement beside a reset.
CREATE FUNCTION simulation.check_refusal(label text, error text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.check_error(array_agg(c), json_object_agg(name, sent), NULL, error)
    FROM simulation.copies c WHERE draft = label AND is_sent
    HAVING NOT EXISTS (SELECT FROM simulation.seen WHERE behind);
END
$$;

CREATE FUNCTION simulation.check_failure(j simulation.jobs, specs agent.specs[], status text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    w simulation.world := simulation.world();
BEGIN
    IF status = 'publishFailed' AND (w.paused OR j.publication IS NULL) THEN
        PERFORM simulation.fail('P11', 'a commit is refused that no user answers for, or in a pause', detail)
        FROM agent.errors WHERE build = j.build AND detail NOT LIKE 'required projection %';
    ELSIF j.prepared_at = w.clock AND NOT EXISTS (SELECT FROM simulation.seen WHERE behind) THEN
        PERFORM simulation.check_error(j.submitted, (SELECT json_object_agg(name, drafted) FROM unnest(specs)),
                                       substring(scope, '^flow://[a-z]+/(.*)'), detail)
        FROM agent.errors WHERE build = j.build;
    END IF;
END
$$;
