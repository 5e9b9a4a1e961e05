-- Judging a step that may write live specs: each means afterwards what its author meant.

-- What a step did to one spec. Most members of "written" are NULL unless the agent wrote it.
CREATE TYPE simulation.change AS (
    step text,                          -- commit, sweep, accept, release or exclude-field
    job simulation.jobs,
    written agent.specs,
    is_drafted boolean,                 -- by its user or by Prepare
    is_rewound boolean,
    was_rewritten boolean,              -- its draft, both before and after the agent loaded that
    was_fields simulation.collections[],
    were_live simulation.entry[],       -- in any spec
    were_behind simulation.seen[],      -- the specs of the same commit that were
    old simulation.seen,
    live live_specs,
    new simulation.reading,
    basis simulation.reading,           -- the drafted model, or else the old one
    is_settled boolean                  -- nothing may be left for later
);

-- Takes the new events into the tally. A rule that steps aside has met a bug.
CREATE FUNCTION simulation.read_events() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    e record;
BEGIN
    FOR e IN SELECT id, action, detail FROM flowrules.events
             WHERE id > (SELECT last_event FROM simulation.world) ORDER BY id LOOP
        PERFORM simulation.count('event', e.action);
        IF e.action = 'failed' OR e.action = 'declined' AND e.detail NOT LIKE '%was sealed%' THEN
            PERFORM simulation.fail('P9', 'a rule has ' || e.action, e.detail);
        END IF;
    END LOOP;
    IF FOUND THEN
        UPDATE simulation.world SET last_event = e.id;
    END IF;
END
$$;

CREATE FUNCTION simulation.check_unchanged() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.fail('P8', 'a live spec changed without a commit', name)
    FROM simulation.seen JOIN live_specs l ON catalog_name = name
    WHERE version <> l.xmin::text AND (model::text, pub_id) IS DISTINCT FROM (spec::text, last_pub_id);
    PERFORM simulation.read_events();
END
$$;

-- The entries that a drafted model must have once it is live, and those that it may.
CREATE FUNCTION simulation.published_entries(c simulation.change, later json,
                                             OUT must simulation.entry[], OUT may simulation.entry[])
LANGUAGE plpgsql AS $$
DECLARE
    own simulation.copies := (SELECT x FROM unnest((c.job).submitted) x WHERE name = (c.old).name);
    rewritten simulation.reading;
    validated simulation.reading;
BEGIN
    must := (c.basis).entries || simulation.fitting(own.dropped, c.basis);

    -- A draft that was submitted in a pause is given at its commit what Prepare would have given it.
    IF NOT own.was_prepared THEN
        must := must || ARRAY(
            SELECT e FROM unnest(simulation.lost_by_accident(
                c.basis, (c.written).expect_pub_id IS NOT NULL, c.old,
                ARRAY(SELECT s FROM unnest(c.were_behind) s
                      WHERE name IN (SELECT name FROM unnest((c.job).submitted))))) e
            WHERE NOT EXISTS (SELECT FROM unnest((c.job).moved) m
                              WHERE (m.source, m.field) = (e.source, e.field)));
    END IF;
    may := must || simulation.anywhere((c.job).moved || simulation.mislaid_by(c.were_behind), c.basis)
        || simulation.repointed((c.old).mislaid, (c.old).reading, c.basis);

    -- A pause cannot refuse a draft that has changed since it was submitted.
    IF (simulation.world()).paused THEN
        may := may || simulation.anywhere((c.job).had, c.basis);
    END IF;

    -- Its user has published or drafted another version since. Where they differ, either counts. But
    -- a task keeps what it was submitted with, unless another commit has put that at risk only since.
    IF later IS NOT NULL THEN
        rewritten := simulation.read(later);
        rewritten.entries := rewritten.entries || simulation.followed((c.old).owed, (c.old).reading, rewritten);
        may := may || simulation.anywhere(rewritten.entries || ((c.old).reading).entries, c.basis);

        -- A pause cannot refuse it, and a new binding may be a copy of one that read another collection.
        may := may || ARRAY(
            SELECT (b.resource, b.source, field, kind, config)::simulation.entry
            FROM unnest(rewritten.entries || ((c.old).reading).entries), unnest((c.basis).bindings) b
            WHERE kind = 'exclude' AND (simulation.world()).paused
              AND (simulation.binding_of((c.old).reading, b.resource)).source IS DISTINCT FROM b.source);
        must := ARRAY(SELECT e FROM unnest(must) e
                      WHERE e = ANY (rewritten.entries) OR kind <> 'projection'
                         AND (simulation.binding_of(rewritten, resource)).source IS DISTINCT FROM source
                         OR e = ANY ((c.job).had) AND (c.job).queued_at = (simulation.world()).clock);
    END IF;

    -- An amendment came too late for the agent to see.
    IF (c.written).live_pub_id <> (c.old).pub_id THEN
        validated := simulation.read((c.written).live_model);
        may := may || simulation.anywhere(((c.old).reading).entries, c.basis);
        IF (c.written).expect_pub_id IS NOT NULL THEN
            must := simulation.minus(must, simulation.minus(validated.entries, ((c.old).reading).entries));
        END IF;
        must := must || simulation.fitting(simulation.minus(((c.old).reading).entries, validated.entries), c.basis);
    END IF;

    IF (c.written).expect_pub_id IS NOT NULL THEN
        may := may || simulation.stripped(c.basis, (c.old).reading);
    END IF;
    IF later IS NULL THEN
        must := must || simulation.fitting(
            ARRAY(SELECT e FROM unnest((c.old).owed) e WHERE kind = 'projection'), c.basis);
    END IF;
END
$$;

-- Judges one spec, and notes what it now is. An operator's call "adds" entries, or "takes" them.
CREATE FUNCTION simulation.check_change(c simulation.change, later json, adds simulation.entry[],
                                        takes simulation.entry[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    s simulation.seen := c.old;
    wanted record;
    is_built boolean := md5((c.live).built_spec::text) IS DISTINCT FROM s.built_digest;
BEGIN
    c.was_rewritten := later IS NOT NULL AND (c.job).queued_at IS NULL;
    IF c.is_drafted THEN
        wanted := simulation.published_entries(c, later);
    ELSE
        SELECT simulation.minus((s.reading).entries || s.owed || adds, takes) AS must,
               takes AS may INTO wanted;
        -- A requirement gives way to an exclusion of its field that a pause owes.
        wanted.may := wanted.may || wanted.must
            || simulation.anywhere((simulation.read(later)).entries, c.new);
        wanted.must := ARRAY(SELECT e FROM unnest(wanted.must) e WHERE e.kind <> 'require' OR NOT EXISTS (
            SELECT FROM unnest(s.owed || s.mislaid) o
            WHERE (o.resource, o.field, o.kind) = (e.resource, e.field, 'exclude')));
    END IF;
    -- These builds, if they were under way, bring back what has been released.
    IF (simulation.world()).paused OR (c.live).spec_type = 'collection'
        OR (c.job).publication IS NOT NULL AND (c.written).live_pub_id <> s.pub_id THEN
        wanted.may := wanted.may || (simulation.read((c.written).model)).entries;
    END IF;
    s.owed := CASE WHEN c.is_settled THEN '{}' ELSE simulation.minus(wanted.must, (c.new).entries) END;
    PERFORM simulation.check_entries(s.name, 'a live spec', (c.new).entries || s.owed, wanted.must,
                                     wanted.may || simulation.anywhere(s.mislaid, c.new));
    s.mislaid := CASE WHEN c.is_settled THEN '{}'
                      ELSE s.mislaid || simulation.minus(wanted.must || wanted.may, (c.new).entries) END;

    IF (simulation.world()).paused
        AND (c.live).spec::text IS DISTINCT FROM coalesce((c.written).model, s.model)::text THEN
        PERFORM simulation.fail('P11', 'a spec was edited during a pause', s.name);
    END IF;
    IF (c.live).spec_type = 'materialization' THEN
        PERFORM simulation.check_places(c), simulation.check_bindings(c);
        IF is_built THEN
            s.tables := s.tables || simulation.check_build(c, (c.new).entries || s.owed);
        END IF;
    ELSIF (c.live).spec_type = 'capture' THEN
        PERFORM simulation.check_capture(c);
    END IF;
    PERFORM simulation.check_history(c, later IS NOT NULL);

    s.version := (SELECT xmin FROM live_specs WHERE id = (c.live).id);
    s.model := (c.live).spec;
    s.reading := c.new;
    s.pub_id := (c.live).last_pub_id;
    s.built_digest := md5((c.live).built_spec::text);
    s.behind := NOT c.is_settled;
    IF s.consent = 'given' AND c.step = 'commit' THEN
        s.consent := 'perhaps used';
    END IF;
    DELETE FROM simulation.seen WHERE name = s.name;
    INSERT INTO simulation.seen SELECT s.*;
END
$$;

-- "written" are the specs of the build that has committed, if any, and "later" has by name the
-- versions that took their place in the draft meanwhile.
CREATE FUNCTION simulation.check_step(step text, j simulation.jobs DEFAULT NULL,
                                      written agent.specs[] DEFAULT '{}', later json DEFAULT NULL,
                                      called_for text DEFAULT NULL,
                                      adds simulation.entry[] DEFAULT '{}',
                                      takes simulation.entry[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    paused boolean := (simulation.world()).paused;
    names text[] := ARRAY(SELECT name FROM unnest(written));
    c simulation.change;
    r record;
    fields_changed boolean := false;
BEGIN
    c.step := step;
    c.job := j;
    c.was_fields := ARRAY(SELECT k FROM simulation.collections k);
    c.were_live := ARRAY(SELECT unnest((reading).entries || mislaid) FROM simulation.seen);
    c.were_behind := ARRAY(SELECT s FROM simulation.seen s WHERE behind AND name = ANY (names));
    DELETE FROM simulation.seen WHERE name IN (SELECT name FROM unnest(written) WHERE model IS NULL);

    -- Collections come first, since their readers are judged by their new fields.
    FOR r IN SELECT l, l.xmin::text IS DISTINCT FROM version AS is_changed
             FROM live_specs l LEFT JOIN simulation.seen ON name = catalog_name
             WHERE spec IS NOT NULL ORDER BY spec_type <> 'collection', catalog_name
    LOOP
        c.live := r.l;
        CONTINUE WHEN NOT (r.is_changed OR step = 'sweep' OR (c.live).catalog_name = called_for IS TRUE
                           OR fields_changed AND (c.live).spec_type = 'materialization');
        c.old := simulation.seen((c.live).catalog_name);
        c.written := written[array_position(names, (c.old).name)];
        c.is_drafted := (c.written).loaded_as_touch IS FALSE AND j.publication IS NOT NULL;
        c.is_rewound := coalesce((c.written).built::text <> (c.live).built_spec::text, false);
        c.is_settled := NOT paused AND (NOT (c.old).behind OR step = 'sweep' OR (c.old).name = ANY (names));
        c.new := CASE WHEN (c.live).spec::text = (c.old).model::text THEN (c.old).reading
                      ELSE simulation.read((c.live).spec) END;
        c.basis := CASE WHEN c.is_drafted THEN simulation.read((c.written).drafted)
                        ELSE (c.old).reading END;

        IF (c.live).spec_type = 'collection' AND (c.old).name = ANY (names) THEN
            PERFORM simulation.note_fields(c.live);
            fields_changed := true;
        END IF;
        IF (c.old).name = called_for THEN
            PERFORM simulation.check_change(c, NULL, adds, takes);
        ELSE
            PERFORM simulation.check_change(c, later -> (c.old).name, '{}', '{}');
        END IF;
    END LOOP;
    PERFORM simulation.tick(), simulation.read_events();
END
$$;
