-- Judging a live materialization: where its entries are, and whether its bindings run and backfill.

-- P4. Whether a sweep may apply the policy of a requirement that is held, and whether it must.
CREATE FUNCTION simulation.is_due(c simulation.change, e simulation.entry, OUT may boolean,
                                  OUT must boolean)
LANGUAGE plpgsql AS $$
DECLARE
    k simulation.collections := simulation.collection(e.source);
BEGIN
    may := c.step = 'sweep' AND c.is_settled AND NOT k.awaits_schema AND e.field <> ALL (k.usable)
        AND split_part((c.old).name, '/', 1) = ANY ((simulation.world()).overdue);
    must := may AND k.was_reset AND NOT (c.old).behind
        AND e.field <> ALL ((SELECT judged FROM unnest(c.was_fields) WHERE name = e.source)::text[]);
END
$$;

-- P1. Whether a requirement that was drafted with its field missing is anything but new: its user
-- carried it in "held", a task has it, or it replaces an exclusion. A draft that met a race may have
-- had other grounds, and a task that is behind may still have the hold of one that was removed.
CREATE FUNCTION simulation.is_known(c simulation.change, e simulation.entry) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(c.were_behind) > 0 OR EXISTS (SELECT FROM simulation.seen WHERE behind) THEN
        RETURN true;
    END IF;
    RETURN (c.job).prepared_at IS DISTINCT FROM (simulation.world()).clock OR simulation.has_entry(
        c.were_live || (SELECT (simulation.read(sent)).held || dropped FROM unnest((c.job).submitted)
                        WHERE name = (c.old).name),
        e.source, e.field, 'require')
        OR simulation.has_entry(((c.old).reading).entries || (c.old).mislaid, e.source, e.field, 'exclude');
END
$$;

CREATE FUNCTION simulation.check_requirement(c simulation.change, e simulation.entry) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    task text := (c.old).name;
    k simulation.collections := simulation.collection(e.source);
    b simulation.binding := simulation.binding_of(c.new, e.resource);
    is_held boolean := e = ANY ((c.new).held);
    was_held boolean := e = ANY ((c.basis).held || ((c.old).reading).held);
    due record;
BEGIN
    IF e.field = ANY (k.usable) THEN
        IF is_held THEN
            PERFORM simulation.fail('P2', 'a field is back, and its entry is not', task, e);
        END IF;
        PERFORM simulation.count('reached', 'a requirement returns') WHERE was_held;
        RETURN;
    END IF;

    due := simulation.is_due(c, e);
    IF due.may THEN
        UPDATE simulation.collections
        SET judged = judged || e.field,
            put_back = put_back || CASE WHEN NOT is_held AND b.policy <> 'backfill' THEN ARRAY[e.field] END
        WHERE name = e.source;
        k := simulation.collection(e.source);
    END IF;

    IF due.must AND is_held AND b.policy <> 'backfill' AND e = ANY (((c.old).reading).held) THEN
        PERFORM simulation.fail('P4', 'a policy is due, and was not applied', task, e);
    ELSIF due.must AND was_held AND b.runs AND b.policy LIKE 'disable%' THEN
        PERFORM simulation.fail('P4', 'a policy put its entry back, and disabled nothing', task, e);
    ELSIF NOT b.runs THEN
        RETURN;
    ELSIF NOT is_held AND e.field = ANY (k.projected) AND c.is_drafted AND (SELECT lenient FROM agent.settings)
        AND NOT simulation.has_entry(c.were_live, e.source, e.field, 'require') THEN
        RETURN;  -- a new requirement of a field that can only be null is for Flow to judge
    ELSIF is_held AND NOT was_held AND e.field <> ALL (k.away) AND NOT (c.old).behind
        AND (NOT k.was_reset OR (c.old).tables -> e.resource @> jsonb_build_object(
                 'generation', k.generation, 'configured', ARRAY[e.field]))
        AND e <> ALL ((simulation.read((c.written).drafted)).held) THEN
        PERFORM simulation.fail('P1', 'a requirement was relaxed outside a reset', task, e);
    ELSIF NOT is_held AND e.field = ANY (k.taken) AND e.field <> ALL (k.put_back)
        AND NOT (c.is_drafted AND (SELECT lenient FROM agent.settings) AND (c.old).model IS NULL) THEN
        PERFORM simulation.fail('P1', 'a reset has taken a required field, and it is not held', task, e);
    ELSIF c.is_drafted AND NOT simulation.is_known(c, e) THEN
        PERFORM simulation.fail('P1', 'a new requirement of a missing field was accepted', task, e);
    END IF;
END
$$;

-- Whether a model came with a parent that is excluded and not named as one, when the live binding
-- no longer told otherwise, or as a file. That exclusion is then its user's.
CREATE FUNCTION simulation.has_own_parent(c simulation.change, resource text) RETURNS boolean
LANGUAGE sql
RETURN (SELECT given.guards_parent AND (given.held ? 'parents') IS NOT TRUE
               AND ((live.held ? 'parents') IS NOT TRUE OR (c).is_drafted AND ((c).written).expect_pub_id IS NULL)
        FROM simulation.binding_of((c).basis, has_own_parent.resource) given,
             simulation.binding_of(((c).old).reading, has_own_parent.resource) live) IS TRUE;

-- The design's table of where an entry belongs.
CREATE FUNCTION simulation.check_places(c simulation.change) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    task text := (c.old).name;
    b simulation.binding;
    e simulation.entry;
BEGIN
    IF NOT c.is_settled THEN
        RETURN;
    END IF;
    FOREACH b IN ARRAY (c.new).bindings LOOP
        IF b.held IS NOT NULL AND NOT b.runs THEN
            PERFORM simulation.fail('P10', 'a binding that does not run has "held"', task, b.resource);
        ELSIF b.held = '{}' OR b.held ? 'exclude' OR b.held -> 'require' = '{}' OR b.held -> 'parents' = '[]' THEN
            PERFORM simulation.fail('P10', 'a live "held" has an exclusion or an empty member', task);
        ELSIF b.guards_parent <> coalesce(b.held ? 'parents', false)
            AND NOT simulation.has_own_parent(c, b.resource) AND NOT (b.guards_parent AND c.was_rewritten) THEN
            PERFORM simulation.fail('P10', 'a parent is not both excluded and named as one', task);
        ELSIF (c.old).tables -> b.resource -> 'selected' ? 'n' AND ((c.written).built IS NULL OR c.is_rewound) THEN
            NULL;  -- a pause has let it in, and it stays excluded until a build is without it
        ELSIF b.held ? 'parents' AND ('n/x' = ANY ((simulation.collection(b.source)).projected)
            OR (b.resource, b.source, 'n/x', 'exclude', '')::simulation.entry <> ALL ((c.new).entries)) THEN
            PERFORM simulation.fail('P2', 'a parent is excluded for no reason', task, b.resource);
        END IF;
        PERFORM simulation.count('reached', 'a parent is excluded') WHERE b.guards_parent;
    END LOOP;

    FOREACH e IN ARRAY (c.new).entries LOOP
        CONTINUE WHEN e.kind <> 'require';
        PERFORM simulation.check_requirement(c, e);
    END LOOP;
END
$$;

-- P3. Whether rows of a table may lack a required column that has come back in this step, and whether
-- they surely do: the table has been running on a schema that admitted the field.
CREATE FUNCTION simulation.lacks_column(c simulation.change, b simulation.binding, OUT may boolean,
                                        OUT must boolean)
LANGUAGE plpgsql AS $$
BEGIN
    SELECT coalesce(bool_or(field = ANY (k.admitted) OR (c.old).behind), false),
           coalesce(bool_or(field = ANY (was.admits) AND k.generation = was.generation
                            AND e = ANY (((c.old).reading).held) AND NOT (c.old).behind
                            AND (c.old).tables -> b.resource @> jsonb_build_object(
                                'generation', k.generation, 'backfill', b.backfill)), false)
    INTO may, must
    FROM unnest((c.new).entries) e, simulation.collections k JOIN unnest(c.was_fields) was USING (name)
    WHERE (resource, kind, k.name) = (b.resource, 'require', b.source) AND field = ANY (k.usable)
      AND b.policy = 'backfill';
END
$$;

-- P4. Whether a disable policy is due, or has been applied and is overwritten by this step.
CREATE FUNCTION simulation.may_be_disabled(c simulation.change, b simulation.binding) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM unnest((c.new).entries) e JOIN unnest((c.new).bindings) x USING (resource)
        WHERE kind = 'require'
          AND (policy = 'disableTask' OR policy = 'disableBinding' AND resource = b.resource)
          AND ((simulation.is_due(c, e)).may OR field = ANY ((simulation.collection(e.source)).put_back)
               OR EXISTS (SELECT FROM unnest(c.was_fields) was
                          WHERE was.name = e.source AND e.field = ANY (was.put_back))));
END
$$;

-- P4. Whether this step resets a collection whose policy could have disabled the binding. Had it
-- come just before the sweep, that policy would not have been due.
CREATE FUNCTION simulation.restarts_grace(c simulation.change, b simulation.binding) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM unnest((c.new).bindings) x JOIN unnest(c.was_fields) was ON was.name = x.source
        WHERE (x.policy = 'disableTask' OR x.policy = 'disableBinding' AND x.resource = b.resource)
          AND was.generation <> (simulation.collection(x.source)).generation);
END
$$;

-- Counters and flags are as the agent built them, or as it was given them if it is rewound. A build
-- that nobody drafted takes back no amendment.
CREATE FUNCTION simulation.check_bindings(c simulation.change) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    task text := (c.old).name;
    built simulation.reading := CASE
        WHEN (c.written).model IS NULL OR c.is_rewound THEN c.basis
        WHEN (c.written).model::text = (c.live).spec::text THEN c.new
        ELSE simulation.read((c.written).model) END;
    b simulation.binding;
    made simulation.binding;
    old simulation.binding;
    lacks record;
BEGIN
    IF (c.new).skeleton <> (CASE WHEN c.is_rewound THEN simulation.skeleton((c.written).model)
                                 ELSE built.skeleton END) THEN
        PERFORM simulation.fail('P6', 'a model was changed outside its entries', task);
    END IF;

    FOREACH b IN ARRAY (c.new).bindings LOOP
        made := simulation.binding_of(built, b.resource);
        old := simulation.binding_of((c.old).reading, b.resource);
        IF NOT c.is_drafted THEN
            made.runs := made.runs AND (old.runs OR simulation.restarts_grace(c, b));
            made.backfill := greatest(made.backfill, old.backfill);
        END IF;
        lacks := simulation.lacks_column(c, b);

        IF b.runs AND NOT made.runs AND c.is_settled AND NOT (c.old).behind THEN
            PERFORM simulation.fail('P4', 'a binding runs that was disabled', task, b.resource);
        ELSIF made.runs AND NOT b.runs AND NOT simulation.may_be_disabled(c, b) THEN
            PERFORM simulation.fail('P4', 'a binding was disabled, and no policy is due', task, b.resource);
        ELSIF b.backfill < made.backfill AND c.is_settled THEN
            PERFORM simulation.fail('P3', 'a backfill was taken back', task, b.resource);
        ELSIF b.backfill > greatest(made.backfill, old.backfill) + (lacks.may
            OR c.step <> 'commit' AND b.policy = 'abort' AND (c.old).consent IS NOT NULL)::integer THEN
            PERFORM simulation.fail('P3', 'a backfill was added for no reason', task, b.resource);
        ELSIF lacks.must AND b.runs AND c.is_settled THEN
            PERFORM simulation.fail('P3', 'rows lack a required column', task, b.resource);
        END IF;
    END LOOP;
END
$$;
