-- The simulation's own record: what the host held after the last step, and what its users have in
-- hand. A spec says what its user wants, so there is no record of that.

CREATE UNLOGGED TABLE simulation.world (
    paused boolean NOT NULL DEFAULT false,
    clock integer NOT NULL DEFAULT 0,   -- counts the changes that could race with a publication
    overdue text[] NOT NULL DEFAULT '{}',       -- the tenants whose grace period is 0
    file_sources text NOT NULL DEFAULT 'enforce',
    last_event bigint NOT NULL DEFAULT 0
);
INSERT INTO simulation.world DEFAULT VALUES;

-- Each live spec as it was last seen.
CREATE UNLOGGED TABLE simulation.seen (
    name text PRIMARY KEY,
    version text,
    model json,
    reading simulation.reading,
    pub_id macaddr8,
    built_digest text,
    tables jsonb DEFAULT '{}',          -- by resource, what was last built for it
    consent text,                       -- to a reset: 'given', or 'perhaps used'
    behind boolean DEFAULT false,       -- it has not been caught up with since a pause
    owed simulation.entry[] DEFAULT '{}',       -- deleted by the agent in a pause: these must return
    mislaid simulation.entry[] DEFAULT '{}'     -- and these may, to any binding of their collection
);

CREATE UNLOGGED TABLE simulation.collections (
    name text PRIMARY KEY,
    generation text,
    declared text[] DEFAULT '{}',
    projected text[] DEFAULT '{}',      -- present, for an exclusion
    usable text[] DEFAULT '{}',         -- present, for a requirement
    was_reset boolean DEFAULT false,
    awaits_schema boolean DEFAULT false,
    admits text[] DEFAULT '{}',         -- fields that its documents may have, though it lacks them
    admitted text[] DEFAULT '{}',       -- the same, at any time since its reset

    -- Each of these lists a field until it is back.
    away text[] DEFAULT '{}',           -- it was missing after a reset, or after the first schema
    taken text[] DEFAULT '{}',          -- and it was there before
    judged text[] DEFAULT '{}',         -- a requirement of it has been due at a sweep
    put_back text[] DEFAULT '{}',       -- and a policy has put that back, since the last reset

    fields text[] DEFAULT '{a,b,c}',    -- those that its source has
    inferred text[] DEFAULT '{}'        -- perhaps not published yet; "*" stands for any other
);

CREATE UNLOGGED TABLE simulation.drafts (
    draft text PRIMARY KEY,
    id macaddr8 NOT NULL,
    moved simulation.entry[] DEFAULT '{}',      -- all that Prepare has been seen to move in it
    added text[] DEFAULT '{}',          -- the texts of the copies that Prepare has added
    is_undone boolean DEFAULT true      -- it has met no seal and no pause
);

-- A user's own copy of a spec. It goes into their draft when they test, save or discover.
CREATE UNLOGGED TABLE simulation.copies (
    draft text,
    name text,
    PRIMARY KEY (draft, name),
    spec_type catalog_spec_type NOT NULL,
    expect_pub_id macaddr8,
    model json,
    is_edited boolean NOT NULL DEFAULT true,    -- since it was last sent
    is_sent boolean NOT NULL DEFAULT false,
    sent json,
    dropped simulation.entry[] DEFAULT '{}',    -- by the dashboard, behind its user's back
    was_prepared boolean DEFAULT false          -- since it was last sent
);

-- What a client has read from a draft, and may write back at any time.
CREATE UNLOGGED TABLE simulation.readouts (
    draft text,
    name text,
    PRIMARY KEY (draft, name),
    expect_pub_id macaddr8,
    model json NOT NULL,
    dropped simulation.entry[]
);

-- A publication that has not ended. Its actor is a draft, or a controller's spec.
CREATE UNLOGGED TABLE simulation.jobs (
    job serial PRIMARY KEY,
    actor text NOT NULL,
    publication macaddr8,
    build integer,
    stage text NOT NULL CHECK (stage IN ('queued', 'loaded', 'validated')),
    dry_run boolean NOT NULL DEFAULT false,
    is_sealed boolean NOT NULL DEFAULT false,
    discovers boolean NOT NULL DEFAULT false,
    queued_at integer,                  -- by the clock; NULL if its draft is rewritten before it is loaded
    had simulation.entry[],             -- the entries that its draft's tasks had then
    prepared_at integer,                -- by the clock; NULL in a pause, or once its draft is rewritten
    moved simulation.entry[],           -- its draft's, which it may outlive
    submitted simulation.copies[]       -- as they were when the agent loaded the draft
);

-- What the histories reached. It outlasts them.
CREATE UNLOGGED TABLE simulation.tally (topic text NOT NULL, item text NOT NULL);

CREATE FUNCTION simulation.count(topic text, item text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO simulation.tally VALUES (topic, item);
END
$$;

-- Ends a history with SQLSTATE FS001.
CREATE FUNCTION simulation.fail(promise text, complaint text, VARIADIC details text[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE SQLSTATE 'FS001' USING MESSAGE = promise || ': ' || complaint,
                                 DETAIL = array_to_string(details, ' ', 'none');
END
$$;

CREATE FUNCTION simulation.fail(promise text, complaint text, spec text, e simulation.entry)
RETURNS void LANGUAGE sql
RETURN simulation.fail(promise, complaint, spec, (e).resource, (e).kind, (e).field);

CREATE FUNCTION simulation.world() RETURNS simulation.world LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT w FROM simulation.world w);
END
$$;

CREATE FUNCTION simulation.tick() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.world SET clock = clock + 1;
END
$$;

-- A spec that does not exist has no entries.
CREATE FUNCTION simulation.seen(spec text) RETURNS simulation.seen LANGUAGE plpgsql AS $$
DECLARE
    s simulation.seen;
BEGIN
    SELECT * INTO s FROM simulation.seen WHERE name = spec;
    IF NOT FOUND THEN
        s.name := spec;
        s.reading := simulation.read(NULL);
        s.tables := '{}';
        s.behind := false;
        s.owed := '{}';
        s.mislaid := '{}';
    END IF;
    RETURN s;
END
$$;

CREATE FUNCTION simulation.collection(spec text) RETURNS simulation.collections
LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT k FROM simulation.collections k WHERE name = spec);
END
$$;

-- Follows a collection's fields through a new build of it.
CREATE FUNCTION simulation.note_fields(live live_specs) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    old simulation.collections := simulation.collection(live.catalog_name);
    k simulation.collections := old;
    is_reset boolean := coalesce(old.generation <> live.journal_template_name, false);
    inferred json := live.built_spec #> '{readSchema,$defs,flow://inferred-schema}';
    everything CONSTANT text[] := '{a,b,c,n/x,r,typo}';
BEGIN
    IF old.name IS NULL THEN
        INSERT INTO simulation.collections VALUES (live.catalog_name) RETURNING * INTO k;
    END IF;
    SELECT array_agg(field), array_agg(field) FILTER (WHERE inference -> 'types' IS NOT NULL)
    INTO k.projected, k.usable
    FROM json_to_recordset(live.built_spec -> 'projections') AS (field text, inference json);
    k.declared := simulation.declared_in(live.spec);

    IF is_reset THEN
        k.inferred := '{}';
        k.admitted := '{}';
        k.put_back := '{}';
    END IF;
    IF is_reset OR old.awaits_schema THEN
        k.awaits_schema := inferred::text LIKE '%inferredSchemaIsNotAvailable%';
    END IF;
    IF is_reset OR old.awaits_schema AND NOT k.awaits_schema THEN
        k.away := everything;
        -- What an edit stops declaring need not be the reset's doing, nor its other name "r".
        k.taken := k.taken || simulation.minus(old.usable, ARRAY(
            SELECT unnest(CASE field WHEN 'c' THEN '{c, r}' ELSE ARRAY[field] END)
            FROM unnest(simulation.minus(old.declared, k.declared)) field));
    END IF;
    k.admits := CASE WHEN inferred ->> 'additionalProperties' = 'true' THEN everything
                     WHEN inferred #> '{properties,n}' IS NOT NULL THEN '{n/x}' ELSE '{}' END;

    UPDATE simulation.collections
    SET generation = live.journal_template_name, declared = k.declared, projected = k.projected,
        usable = k.usable, was_reset = was_reset OR is_reset, awaits_schema = k.awaits_schema,
        admits = simulation.minus(k.admits, k.usable),
        admitted = k.admitted || simulation.minus(
            k.admits || CASE WHEN 'c' = ANY (k.usable) THEN '{r}'::text[] END, k.usable),
        away = simulation.minus(k.away, k.usable), taken = simulation.minus(k.taken, k.usable),
        judged = simulation.minus(k.judged, k.usable),
        put_back = simulation.minus(k.put_back, k.usable), inferred = k.inferred
    WHERE name = live.catalog_name;
END
$$;
