-- The second step of a publication: building every spec from the live rows of
-- this moment. Nothing of the host is written.

-- A digest of the last_pub_id of each collection that a spec uses, as the
-- given build will leave them. NULL if there are none.
CREATE FUNCTION agent.dependency_hash(dependent text, collections text[], of_build integer)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF collections IS NULL THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT md5(string_agg(used || coalesce(
                (SELECT last_pub_id FROM agent.specs WHERE build = of_build AND name = used),
                (SELECT last_pub_id FROM live_specs WHERE catalog_name = used)), '' ORDER BY used))
            FROM unnest(collections) used WHERE used <> dependent);
END
$$;

-- The checks that come before any model is read. Returns the status of a failure.
CREATE FUNCTION agent.check_draft(b agent.builds) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    prefixes text[];
BEGIN
    IF b.seal_broken THEN
        INSERT INTO agent.errors (build, scope, detail)
        VALUES (b.build, 'flow://publication', 'the draft changed after it was sealed');
        RETURN 'buildFailed';
    ELSIF NOT EXISTS (SELECT FROM agent.specs WHERE build = b.build) THEN
        RETURN 'emptyDraft';
    END IF;

    IF b.publication_id IS NOT NULL THEN
        prefixes := agent.editable_prefixes(b.user_id);
        PERFORM agent.reject(s, format('user is not authorized to edit %s', name))
        FROM agent.specs s WHERE build = b.build AND NOT name ^@ ANY (prefixes) ORDER BY name;
        IF FOUND THEN
            RETURN 'buildFailed';
        END IF;
    END IF;

    PERFORM agent.reject(s, format('%s is not at the expected publication', name))
    FROM agent.specs s
    WHERE build = b.build AND expect_pub_id <>
        CASE WHEN live_model IS NULL AND expect_pub_id IS DISTINCT FROM live_pub_id
             THEN '0000000000000000' ELSE live_pub_id END
    ORDER BY name;
    RETURN CASE WHEN FOUND THEN 'buildFailed' END;
END
$$;

CREATE FUNCTION agent.build_spec(INOUT spec agent.specs, pub_id macaddr8)
LANGUAGE plpgsql AS $$
BEGIN
    IF spec.loaded_as_touch AND spec.drafted::text IS DISTINCT FROM spec.live_model::text THEN
        PERFORM agent.reject(spec, format('%s changed after it was loaded for a touch', spec.name));
    ELSIF spec.drafted IS NULL THEN
        IF spec.live_model IS NULL THEN
            PERFORM agent.reject(spec, format('%s cannot be deleted: it does not exist', spec.name));
        END IF;
    ELSIF spec.spec_type IS NULL OR spec.spec_type <> spec.live_type THEN
        PERFORM agent.reject(spec, format('%s has no type, or not that of the live spec', spec.name));
    ELSE
        spec.model := agent.normalize(spec.spec_type::text, spec.drafted);
        IF spec.spec_type = 'collection' THEN
            spec := agent.build_collection(spec, pub_id);
        ELSIF spec.spec_type = 'test' THEN
            spec.built := agent.object('name', agent.quoted(spec.name));
        ELSE
            spec := agent.build_task(spec, pub_id);
        END IF;
    END IF;
EXCEPTION WHEN SQLSTATE 'FA001' THEN
    PERFORM agent.reject(spec, format('parsing %s: %s', spec.name, SQLERRM));
END
$$;

-- Builds either the collections or all other specs.
CREATE FUNCTION agent.build_specs(b agent.builds, collections boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    s agent.specs;
BEGIN
    FOR s IN SELECT * FROM agent.specs
             WHERE build = b.build
               AND (spec_type IS NOT DISTINCT FROM 'collection') = collections
             ORDER BY name
    LOOP
        s := agent.build_spec(s, b.pub_id);
        s.is_touch := s.loaded_as_touch AND s.fixes = '{}';
        UPDATE agent.specs
        SET (model, built, fixes, reads_from, writes_to, is_touch, last_pub_id) =
            (s.model, s.built, s.fixes, s.reads_from, s.writes_to, s.is_touch,
             CASE WHEN s.is_touch THEN s.live_pub_id ELSE b.pub_id END)
        WHERE build = s.build AND name = s.name;
    END LOOP;
END
$$;

-- Checks the collections that each spec uses, and notes which were only read.
CREATE FUNCTION agent.resolve_dependencies(b agent.builds) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    s agent.specs;
    needed grant_capability;
BEGIN
    FOR s IN SELECT * FROM agent.specs
             WHERE build = b.build AND reads_from || writes_to IS NOT NULL ORDER BY name LOOP
        needed := CASE s.spec_type WHEN 'capture' THEN 'write' ELSE 'read' END;
        PERFORM agent.reject(s, format('collection %s, used by %s, %s', used, s.name, problem))
        FROM unnest(s.reads_from || s.writes_to) used, LATERAL (SELECT CASE
            WHEN NOT agent.task_may_use(s.name, used, needed) THEN 'is not granted to it'
            WHEN agent.is_disabled(s.model -> 'shards') THEN NULL
            WHEN agent.built_collection(b.build, used) IS NULL THEN 'does not exist'
        END) p (problem)
        WHERE problem IS NOT NULL;

        PERFORM agent.note_reads(b.build, s.reads_from || s.writes_to);

        UPDATE agent.specs
        SET dependency_hash = agent.dependency_hash(name, reads_from || writes_to, build)
        WHERE build = s.build AND name = s.name;
    END LOOP;
END
$$;

-- Returns the status that the publication will have if its commit goes through.
-- The agent's tables are empty most of the time, which misleads the planner.
CREATE FUNCTION agent.check_build(of_build integer) RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    b agent.builds := agent.build_at(of_build, 'loaded');
BEGIN
    b.pub_id := internal.id_generator();
    UPDATE agent.specs s
    SET (live_type, live_model, live_built, live_pub_id, live_build_id) =
            (SELECT l.spec_type, agent.mask(l.spec), agent.mask(l.built_spec),
                    l.last_pub_id, l.last_build_id
             FROM live_specs l WHERE l.catalog_name = s.name),
        (model, built, fixes, reads_from, writes_to, dependency_hash) =
            (NULL, NULL, '{}', NULL, NULL, NULL)
    WHERE build = b.build;

    b.status := agent.check_draft(b);
    IF b.status IS NULL THEN
        PERFORM agent.build_specs(b, collections => true);
        IF NOT agent.has_errors(b.build) THEN
            PERFORM agent.build_specs(b, collections => false);
            PERFORM agent.resolve_dependencies(b);
        END IF;
        b.status := CASE WHEN agent.has_errors(b.build) THEN 'buildFailed' ELSE 'success' END;
    END IF;

    UPDATE agent.builds SET (step, status, pub_id) = ('validated', b.status, b.pub_id)
    WHERE build = b.build;
    RETURN b.status;
END
$$;
