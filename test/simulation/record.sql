-- The simulation's own record: what the users and the operator asked for, and what the host
-- held after the last step. Nothing in it comes from the extension's tables.

CREATE UNLOGGED TABLE simulation.tenants (
    tenant text PRIMARY KEY,
    resets text NOT NULL DEFAULT 'enforce',
    file_sources text NOT NULL DEFAULT 'enforce',
    grace_is_over boolean NOT NULL DEFAULT false
);
INSERT INTO simulation.tenants VALUES ('acme'), ('beta');

-- After a pause, the extension is "behind" until the next sweep.
CREATE UNLOGGED TABLE simulation.extension (
    state text NOT NULL CHECK (state IN ('watching', 'paused', 'behind'))
);
INSERT INTO simulation.extension VALUES ('watching');

-- Each live spec as it was last seen.
CREATE UNLOGGED TABLE simulation.seen (
    name text PRIMARY KEY,
    version text NOT NULL,
    model text,
    built_digest text,
    pub_id macaddr8,
    counters jsonb,                     -- by resource, the backfill that was last built
    edited macaddr8,                    -- since this publication, entries have only returned
    consented boolean DEFAULT false     -- a reset is accepted; NULL if that may be used up
);

CREATE UNLOGGED TABLE simulation.collections (
    name text PRIMARY KEY,
    generation text NOT NULL,
    declared text[] NOT NULL,
    projected text[] NOT NULL,          -- present, for an exclusion
    usable text[] NOT NULL,             -- present, for a requirement
    inferred text[] NOT NULL DEFAULT '{}',      -- perhaps not published yet
    awaits_schema boolean NOT NULL DEFAULT false,       -- since a reset
    unseen boolean NOT NULL DEFAULT false,      -- that reset came during a pause
    fields text[] NOT NULL DEFAULT '{a,b,c}',   -- those that its source has
    alias text,                         -- the projection "r" that its user wants
    alias_kept boolean NOT NULL DEFAULT false,  -- it has outlived its location
    at_reset text[] NOT NULL DEFAULT '{}'       -- each wish then, as task, resource and field
);

-- The materializations' bindings as their users last published them.
CREATE UNLOGGED TABLE simulation.bindings (
    task text,
    resource text,
    PRIMARY KEY (task, resource),
    n bigint NOT NULL,
    collection text NOT NULL,
    disabled boolean NOT NULL,
    task_disabled boolean NOT NULL,
    policy text NOT NULL,
    backfill integer NOT NULL,
    config text NOT NULL,               -- of the task's endpoint
    may_backfill boolean NOT NULL DEFAULT false,
    must_backfill boolean NOT NULL DEFAULT false,
    raised_unbuilt boolean NOT NULL DEFAULT false,      -- its counter is ahead of what runs
    selected text[] NOT NULL DEFAULT '{}',              -- by its latest build
    may_refill boolean NOT NULL DEFAULT false,          -- a return may cost a second backfill
    must_refill boolean NOT NULL DEFAULT false
);

-- A wish is a "require" or "exclude" entry that a user published and has not taken back.
CREATE UNLOGGED TABLE simulation.wishes (
    task text,
    resource text,
    field text,
    PRIMARY KEY (task, resource, field),
    kind text NOT NULL,
    config text,
    rivals text[] NOT NULL DEFAULT '{}',        -- configs, or 'exclude', that may count instead
    doubtful boolean NOT NULL DEFAULT false,    -- a stated limit lets it count as removed
    away boolean NOT NULL DEFAULT false,        -- it is not in the live model
    liftable boolean NOT NULL DEFAULT false,    -- not built with its field since a reset
    sheltered boolean NOT NULL DEFAULT false,   -- it outlived its field, so modes no longer matter
    overdue boolean NOT NULL DEFAULT false,     -- a policy has put it back, and it is not built yet
    lapsed boolean DEFAULT false,               -- NULL if it lapsed, but before the latest reset
    was_held boolean NOT NULL DEFAULT false,
    guards_parent boolean NOT NULL DEFAULT false,       -- an exclusion that has been through a reset
    returned macaddr8,                          -- a copy from before this publication lacks it
    in_doubt boolean DEFAULT false              -- so may one without expect_pub_id; NULL: perhaps
);

CREATE TYPE simulation.entry AS (task text, resource text, field text, kind text, config text);

-- The file source's bindings as its user last published them.
CREATE UNLOGGED TABLE simulation.file_sources (
    name text PRIMARY KEY,
    streams text[] NOT NULL
);

-- A user's own copy of a spec. It goes into their draft when they test, save or discover.
CREATE UNLOGGED TABLE simulation.copies (
    draft text,
    name text,
    PRIMARY KEY (draft, name),
    spec_type catalog_spec_type NOT NULL,
    from_git boolean NOT NULL,
    expect_pub_id macaddr8,
    original json,
    model json,
    is_sent boolean NOT NULL DEFAULT false,
    sent json,
    own json,                           -- if it was read from the draft: as its user had it before
    hidden simulation.entry[]           -- and the entries that were lifted at that moment
);

-- What a client has read from a draft, and may write back at any time.
CREATE UNLOGGED TABLE simulation.readouts (
    draft text,
    name text,
    PRIMARY KEY (draft, name),
    expect_pub_id macaddr8,
    model json NOT NULL,
    own json NOT NULL,
    hidden simulation.entry[]
);

CREATE UNLOGGED TABLE simulation.drafts (
    draft text PRIMARY KEY,
    id macaddr8 NOT NULL,
    lifted simulation.entry[],          -- all that has ever been seen to be lifted from it
    rewritten boolean NOT NULL DEFAULT false    -- while a publication was queued
);

-- A publication that has not ended. Its actor is a draft, or a controller's spec.
CREATE UNLOGGED TABLE simulation.jobs (
    job serial PRIMARY KEY,
    actor text NOT NULL,
    publication macaddr8,
    build integer,
    stage text NOT NULL CHECK (stage IN ('queued', 'loaded', 'validated')),
    dry_run boolean NOT NULL DEFAULT false,
    discovers boolean NOT NULL DEFAULT false,
    raced boolean NOT NULL DEFAULT false,       -- a spec, schema, mode or its draft changed
    orphaned boolean NOT NULL DEFAULT false,    -- another publication has used up its draft
    submitted simulation.copies[],              -- as they were when the agent loaded the draft
    rewrites simulation.copies[],               -- those that were sent after that
    lifted simulation.entry[],                  -- these two are its draft's, which it may outlive
    rewritten boolean NOT NULL DEFAULT false
);

-- How far the events have been read.
CREATE UNLOGGED TABLE simulation.bookmark (event bigint NOT NULL);
INSERT INTO simulation.bookmark VALUES (0);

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

CREATE FUNCTION simulation.fail(promise text, complaint text, w simulation.wishes) RETURNS void
LANGUAGE sql
RETURN simulation.fail(promise, complaint, (w).task, (w).resource, (w).field);

CREATE FUNCTION simulation.extension_is(state text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN state = (SELECT e.state FROM simulation.extension e);
END
$$;

CREATE FUNCTION simulation.tenant_of(name text) RETURNS simulation.tenants
LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT t FROM simulation.tenants t WHERE tenant = split_part(name, '/', 1));
END
$$;
