-- The last step of a publication: the statements of its commit, of its failure
-- or dry run, and of what follows either. SQLSTATE FA002 is a failed check.

CREATE FUNCTION agent.upsert_live_specs(b agent.builds) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    settings agent.settings := (SELECT s FROM agent.settings s);
    written record;
    stale boolean;
BEGIN
    stale := EXISTS (
        SELECT FROM agent.specs s WHERE build = b.build AND live_build_id IS DISTINCT FROM
            (SELECT last_build_id FROM live_specs WHERE catalog_name = s.name));

    FOR written IN
        INSERT INTO live_specs AS live (
            catalog_name, spec_type, spec, built_spec, last_pub_id, last_build_id,
            reads_from, writes_to, dependency_hash, connector_image_name, connector_image_tag)
        SELECT name, coalesce(live_type, s.spec_type), agent.unmask(model), agent.unmask(built),
               s.last_pub_id, b.pub_id, s.reads_from, s.writes_to, s.dependency_hash,
               image_name, substr(image, length(image_name) + 1)
        FROM agent.specs s,
             json_extract_path_text(model, 'endpoint', 'connector', 'image') image,
             agent.image_name(image, settings.naive_image_names) image_name
        WHERE build = b.build
        ORDER BY md5(name)
        ON CONFLICT (catalog_name) DO UPDATE SET
            updated_at = now(),
            spec = excluded.spec,
            built_spec = excluded.built_spec,
            last_pub_id = CASE WHEN excluded.last_pub_id = b.pub_id
                               THEN excluded.last_pub_id ELSE live.last_pub_id END,
            last_build_id = excluded.last_build_id,
            reads_from = excluded.reads_from,
            writes_to = excluded.writes_to,
            dependency_hash = excluded.dependency_hash,
            connector_image_name = excluded.connector_image_name,
            connector_image_tag = excluded.connector_image_tag
        RETURNING id, controller_task_id AS task
    LOOP
        INSERT INTO controller_jobs (live_spec_id) VALUES (written.id) ON CONFLICT DO NOTHING;
        IF NOT EXISTS (SELECT FROM internal.tasks WHERE task_id = written.task) THEN
            INSERT INTO internal.tasks (task_id, task_type) VALUES (written.task, 2);
        END IF;
        PERFORM agent.send(written.task, 'spec_published');
    END LOOP;

    IF stale THEN
        RAISE SQLSTATE 'FA002' USING MESSAGE = 'a written spec has been built again';
    END IF;
END
$$;

CREATE FUNCTION agent.lock_reads(b agent.builds) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r agent.reads;
BEGIN
    FOR r IN SELECT * FROM agent.reads WHERE build = b.build ORDER BY name LOOP
        IF r.last_pub_id IS DISTINCT FROM
            (SELECT last_pub_id FROM live_specs WHERE catalog_name = r.name FOR UPDATE) THEN
            RAISE SQLSTATE 'FA002' USING MESSAGE = 'a spec that was read has been published again';
        END IF;
    END LOOP;
END
$$;

CREATE FUNCTION agent.replace_edges(b agent.builds) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    w record;
BEGIN
    FOR w IN SELECT l.id, l.spec_type, s.reads_from, s.writes_to
             FROM agent.specs s JOIN live_specs l ON l.catalog_name = s.name
             WHERE s.build = b.build
    LOOP
        IF w.spec_type = 'capture' THEN
            DELETE FROM live_spec_flows WHERE source_id = w.id;
            INSERT INTO live_spec_flows
            SELECT w.id, id, 'capture' FROM live_specs WHERE catalog_name = ANY (w.writes_to);
        ELSE
            DELETE FROM live_spec_flows WHERE target_id = w.id AND flow_type <> 'capture';
            INSERT INTO live_spec_flows
            SELECT id, w.id, w.spec_type::text::flow_type FROM live_specs
            WHERE catalog_name = ANY (w.reads_from);
        END IF;
    END LOOP;
END
$$;

CREATE FUNCTION agent.set_status(b agent.builds) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE publications
    SET job_status = jsonb_build_object('type', b.status), updated_at = now(),
        pub_id = CASE b.status WHEN 'success' THEN b.pub_id END
    WHERE id = b.publication_id;
    IF NOT FOUND THEN
        RAISE 'the status update affected no publication';
    END IF;
END
$$;

-- The statements of the commit. The caller supplies the transaction, which
-- stays with the tables' owner until it ends.
CREATE FUNCTION agent.write(of_build integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    b agent.builds := agent.build_at(of_build, 'validated');
BEGIN
    IF b.status <> 'success' OR b.dry_run THEN
        RAISE 'a dry run or a failed build is not committed';
    ELSIF current_setting('transaction_isolation') <> 'repeatable read' THEN
        RAISE 'the agent commits at REPEATABLE READ';
    END IF;
    SET LOCAL ROLE flow_owner;

    -- It looks at what it built, so a dry run passes, and so does a _meta that it replaced.
    IF EXISTS (SELECT FROM agent.specs
               WHERE build = b.build AND strpos(concat(model, built), U&'\FDD0u0000') > 0) THEN
        RAISE 'a spec has a string with a null character';
    END IF;

    PERFORM agent.upsert_live_specs(b);
    PERFORM agent.lock_reads(b);
    PERFORM agent.replace_edges(b);

    INSERT INTO publication_specs (live_spec_id, pub_id, detail, spec, spec_type, user_id)
    SELECT l.id, b.pub_id,
           nullif(array_to_string(b.detail || ARRAY(SELECT '- ' || unnest(s.fixes)), E'\n'), ''),
           agent.unmask(s.model), l.spec_type, b.user_id
    FROM agent.specs s JOIN live_specs l ON l.catalog_name = s.name
    WHERE s.build = b.build AND NOT s.is_touch;

    IF b.publication_id IS NOT NULL THEN
        PERFORM agent.set_status(b);
        DELETE FROM draft_errors WHERE draft_id = b.draft_id;
    END IF;
END
$$;

-- Forgets a build that has ended, but for its status and errors.
CREATE FUNCTION agent.end_build(b agent.builds) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF b.controller IS NULL THEN
        DELETE FROM internal.tasks WHERE task_id = b.publication_id;
    ELSE
        PERFORM agent.end_controller_build(b, CASE WHEN b.status <> 'success' THEN coalesce(
            (SELECT string_agg(detail, E'\n' ORDER BY position)
             FROM agent.errors WHERE build = b.build), b.status) END);
    END IF;
    DELETE FROM agent.specs WHERE build = b.build;
    DELETE FROM agent.reads WHERE build = b.build;
    UPDATE agent.builds SET step = 'ended', status = b.status WHERE build = b.build;
END
$$;

-- What follows a commit, in a transaction of its own.
CREATE FUNCTION agent.conclude(of_build integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    b agent.builds := agent.build_at(of_build, 'validated');
BEGIN
    SET LOCAL ROLE flow_owner;
    INSERT INTO agent.committed (build, name, spec_type, is_touch, intact, model, built_spec)
    SELECT b.build, s.name, l.spec_type, s.is_touch,
           l.built_spec::text IS NOT DISTINCT FROM agent.unmask(s.built)::text, l.spec, l.built_spec
    FROM agent.specs s JOIN live_specs l ON l.catalog_name = s.name
    WHERE s.build = b.build ORDER BY s.name;

    PERFORM agent.apply_to_destination(name) FROM agent.specs
    WHERE build = b.build AND spec_type = 'materialization';

    DELETE FROM drafts WHERE id = b.draft_id;
    PERFORM agent.end_build(b);
END
$$;

-- The one transaction of a failure or a dry run. "failure" and "message" tell
-- of a commit that did not go through.
CREATE FUNCTION agent.report(of_build integer, failure text DEFAULT NULL,
                             message text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    b agent.builds := agent.build_at(of_build, 'validated');
BEGIN
    SET LOCAL ROLE flow_owner;
    b.status := coalesce(failure, b.status);
    INSERT INTO agent.errors (build, scope, detail)
    SELECT b.build, 'flow://publication', message WHERE message IS NOT NULL;

    IF b.publication_id IS NOT NULL THEN
        DELETE FROM draft_errors WHERE draft_id = b.draft_id;
        INSERT INTO draft_errors (draft_id, scope, detail)
        SELECT d.id, e.scope, e.detail FROM agent.errors e, drafts d
        WHERE e.build = b.build AND d.id = b.draft_id ORDER BY e.position;
        PERFORM agent.set_status(b);
    END IF;
    PERFORM agent.end_build(b);
    RETURN b.status;
END
$$;

-- Takes a build whose check failed back to where it was after loading. The
-- draft is not read again, but the touches are.
CREATE FUNCTION agent.discard_validation(of_build integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    b agent.builds := agent.build_at(of_build, 'validated');
BEGIN
    DELETE FROM agent.reads WHERE build = b.build;
    UPDATE agent.builds SET step = 'loaded', status = NULL WHERE build = b.build;
    IF b.controller IS NULL THEN
        PERFORM agent.add_touches(b);
    END IF;
END
$$;
