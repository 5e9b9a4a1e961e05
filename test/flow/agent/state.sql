-- The agent's switches, what the real one keeps in memory between the steps
-- of a publication, and the log of what it committed.

CREATE TABLE agent.settings (
    lenient boolean NOT NULL DEFAULT false,
    linked_collections boolean NOT NULL DEFAULT :'newer',
    naive_image_names boolean NOT NULL DEFAULT (NOT :'newer'),
    resets_always_backfill boolean NOT NULL DEFAULT :'newer',
    counter_permits_new_key boolean NOT NULL DEFAULT :'newer',
    inherits_role_grants boolean NOT NULL DEFAULT :'newer',
    demands_required_fields boolean NOT NULL DEFAULT false,
    retry_pause interval NOT NULL DEFAULT '20 ms'
);
INSERT INTO agent.settings DEFAULT VALUES;

-- One publication, by a user or by a controller.
CREATE UNLOGGED TABLE agent.builds (
    build integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id uuid NOT NULL,
    detail text,
    publication_id macaddr8,
    draft_id macaddr8,
    dry_run boolean NOT NULL DEFAULT false,
    seal_broken boolean NOT NULL DEFAULT false,
    -- flowctl's check on the user's machine, which has no connectors.
    is_local boolean NOT NULL DEFAULT false,
    controller text,
    -- The status that a controller read when its run began, and what an auto-discover found.
    controller_status jsonb,
    discovery jsonb,
    -- The build whose connector emitted the config that is being published.
    config_build macaddr8,
    -- The inferred schema for which a collection's controller publishes.
    schema_md5 text,
    pub_id macaddr8,
    step text NOT NULL DEFAULT 'loaded' CHECK (step IN ('loaded', 'validated', 'ended')),
    status text
);
CREATE INDEX ON agent.builds (publication_id);

-- The specs of a build that has not ended. Their JSON is masked.
CREATE UNLOGGED TABLE agent.specs (
    build integer,
    name text,
    PRIMARY KEY (build, name),

    -- As loaded.
    spec_type catalog_spec_type,
    drafted json,
    expect_pub_id macaddr8,
    loaded_as_touch boolean NOT NULL DEFAULT false,

    -- The live row that validation saw.
    live_type catalog_spec_type,
    live_model json,
    live_built json,
    live_pub_id macaddr8,
    live_build_id macaddr8,

    -- What validation made.
    model json,
    built json,
    fixes text[],
    is_touch boolean,
    last_pub_id macaddr8,
    reads_from text[],
    writes_to text[],
    dependency_hash text
);

-- The collections that a build read but does not write.
CREATE UNLOGGED TABLE agent.reads (
    build integer,
    name text,
    last_pub_id macaddr8 NOT NULL,
    PRIMARY KEY (build, name)
);

CREATE UNLOGGED TABLE agent.errors (
    build integer,
    position integer GENERATED ALWAYS AS IDENTITY,
    scope text NOT NULL,
    detail text NOT NULL,
    PRIMARY KEY (build, position)
);

CREATE UNLOGGED TABLE agent.controllers (
    name text PRIMARY KEY,
    announced_pub_id macaddr8 NOT NULL
);

-- Each written row of live_specs as it stood after the commit. "intact" says
-- that its built spec was still the one that this build made.
CREATE UNLOGGED TABLE agent.committed (
    position integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    build integer NOT NULL,
    name text NOT NULL,
    spec_type catalog_spec_type NOT NULL,
    is_touch boolean NOT NULL,
    intact boolean NOT NULL,
    model json,
    built_spec json
);
CREATE INDEX ON agent.committed (name, position);

CREATE FUNCTION agent.reject(spec agent.specs, detail text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO agent.errors (build, scope, detail)
    VALUES (spec.build,
            format('flow://%s/%s', coalesce(spec.spec_type, spec.live_type), spec.name),
            detail);
END
$$;

CREATE FUNCTION agent.note_reads(of_build integer, collections text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO agent.reads
    SELECT of_build, catalog_name, last_pub_id FROM live_specs
    WHERE catalog_name = ANY (collections)
      AND (SELECT true FROM agent.specs WHERE build = of_build AND name = catalog_name) IS NULL
    ON CONFLICT DO NOTHING;
END
$$;

CREATE FUNCTION agent.has_errors(build integer) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM agent.errors e WHERE e.build = has_errors.build);
END
$$;

CREATE FUNCTION agent.build_at(of_build integer, expected text) RETURNS agent.builds
LANGUAGE plpgsql AS $$
DECLARE
    b agent.builds;
BEGIN
    SELECT * INTO b FROM agent.builds WHERE build = of_build;
    IF b.step IS DISTINCT FROM expected THEN
        RAISE 'the build is %, not %', coalesce(b.step, 'unknown'), expected;
    END IF;
    RETURN b;
END
$$;
