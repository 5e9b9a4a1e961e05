-- What clients do with a draft: write it, read it, and submit it.

CREATE FUNCTION simulation.draft_id(label text) RETURNS macaddr8 LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT id FROM simulation.drafts WHERE draft = label);
END
$$;

CREATE FUNCTION simulation.open_draft(label text) RETURNS macaddr8 LANGUAGE plpgsql AS $$
BEGIN
    IF simulation.draft_id(label) IS NULL THEN
        INSERT INTO simulation.drafts VALUES (label, story.as_user(
            simulation.owner_of(label), 'SELECT simulation.write_draft(NULL, NULL)')::macaddr8);
    END IF;
    RETURN simulation.draft_id(label);
END
$$;

-- Writes the edited copies over whatever the draft has: through PostgREST, or "staged" on the agent's
-- connection. To write the very bytes that the draft has says nothing.
CREATE FUNCTION simulation.send(label text, staged boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    edited simulation.copies[] := ARRAY(
        SELECT (draft, name, spec_type, expect_pub_id, model, NULL, NULL, NULL, NULL, NULL)::simulation.copies
        FROM simulation.copies WHERE draft = label AND (is_edited OR staged) ORDER BY name);
    to_draft macaddr8;
    request text;
BEGIN
    IF cardinality(edited) = 0 THEN
        RETURN;
    END IF;
    to_draft := simulation.open_draft(label);
    UPDATE simulation.copies c SET is_sent = true, sent = model, was_prepared = false
    WHERE draft = label AND (is_edited OR staged) AND NOT EXISTS (
        SELECT FROM draft_specs s
        WHERE (draft_id, catalog_name) = (to_draft, name)
          AND s.spec::text IS NOT DISTINCT FROM model::text
          AND (NOT c.is_sent OR s.expect_pub_id IS NOT DISTINCT FROM c.expect_pub_id));
    UPDATE simulation.copies SET is_edited = false WHERE draft = label AND is_edited;
    UPDATE simulation.jobs SET prepared_at = NULL WHERE actor = label;
    UPDATE simulation.jobs SET queued_at = NULL WHERE actor = label AND stage = 'queued';

    request := format('SELECT simulation.write_draft(%L, %L)', to_draft, edited);
    IF staged THEN
        PERFORM agent.transact(request || format('; UPDATE drafts SET updated_at = now() WHERE id = %L',
                                                 to_draft));
    ELSE
        PERFORM story.as_user(simulation.owner_of(label), request);
    END IF;
END
$$;

-- Inserts the publication of a draft, and returns its id. NULL if that is refused.
CREATE FUNCTION simulation.queue(label text, is_test boolean, sealed boolean) RETURNS macaddr8
LANGUAGE plpgsql AS $$
BEGIN
    IF sealed THEN
        RETURN agent.transact(format(
            'INSERT INTO publications (draft_id, user_id, draft_content_hash)
             VALUES (%1$L, %2$L, agent.draft_hash(%1$L)) RETURNING id',
            simulation.draft_id(label), story.user_id(simulation.owner_of(label))));
    END IF;
    RETURN story.as_user(simulation.owner_of(label), format(
        'SELECT simulation.write_publication(%L, %L)', simulation.draft_id(label), is_test));
EXCEPTION WHEN check_violation THEN
    PERFORM simulation.check_refusal(label, SQLERRM);
    RETURN NULL;
END
$$;

-- "verb" is test, save or push. A push is late flowctl's, and on the older host a save.
CREATE FUNCTION simulation.submit(label text, verb text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    w simulation.world := simulation.world();
    sealed boolean := verb = 'push' AND (SELECT linked_collections FROM agent.settings);
    -- Nothing edits a draft that a queued publication has sealed.
    is_prepared boolean := NOT w.paused AND NOT EXISTS (
        SELECT FROM simulation.jobs JOIN publications p ON p.id = publication
        WHERE is_sealed AND p.draft_id = simulation.draft_id(label));
    queued macaddr8;
BEGIN
    PERFORM simulation.send(label, staged => sealed);
    UPDATE simulation.drafts SET is_undone = false WHERE draft = label AND (sealed OR w.paused);
    IF simulation.draft_id(label) IS NOT NULL THEN
        queued := simulation.queue(label, verb = 'test', sealed);
    END IF;
    IF queued IS NULL THEN
        RETURN;
    END IF;

    INSERT INTO simulation.jobs (actor, publication, stage, dry_run, is_sealed, prepared_at, queued_at, had)
    VALUES (label, queued, 'queued', verb = 'test', sealed, CASE WHEN is_prepared THEN w.clock END, w.clock,
            ARRAY(SELECT unnest((simulation.read(spec)).entries) FROM draft_specs
                  WHERE draft_id = simulation.draft_id(label) AND spec_type = 'materialization'));
    IF is_prepared THEN
        PERFORM simulation.check_prepared(label);
    END IF;
    UPDATE simulation.jobs SET moved = d.moved FROM simulation.drafts d WHERE actor = label AND draft = label;
END
$$;

-- A client reads the materializations of a draft, as flowctl or a page that loads would.
CREATE FUNCTION simulation.read_draft(label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.send(label);
    DELETE FROM simulation.readouts WHERE draft = label;
    INSERT INTO simulation.readouts
    SELECT label, catalog_name, s.expect_pub_id, spec, dropped
    FROM draft_specs s LEFT JOIN simulation.copies c ON (c.draft, c.name) = (label, catalog_name)
    WHERE draft_id = simulation.draft_id(label) AND s.spec_type = 'materialization' AND spec IS NOT NULL;
END
$$;

CREATE FUNCTION simulation.overwrite(r simulation.readouts) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO simulation.copies (draft, name, spec_type, expect_pub_id, model, dropped)
    VALUES (r.draft, r.name, 'materialization', r.expect_pub_id, r.model, r.dropped)
    ON CONFLICT (draft, name) DO UPDATE
    SET expect_pub_id = r.expect_pub_id, model = r.model, dropped = r.dropped, is_edited = true;
END
$$;

-- What was read becomes the user's own copy, and goes into the draft.
CREATE FUNCTION simulation.write_back(label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.overwrite(r) FROM simulation.readouts r WHERE draft = label;
    PERFORM simulation.send(label);
END
$$;

-- The dashboard's Next: each binding as the draft has it now, but with the resource that was read.
CREATE FUNCTION simulation.press_next(label text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r simulation.readouts;
    form json;
    drafted json;
BEGIN
    PERFORM simulation.send(label);
    FOR r IN SELECT * FROM simulation.readouts WHERE draft = label ORDER BY name LOOP
        form := r.model;
        SELECT spec, s.expect_pub_id, dropped INTO drafted, r.expect_pub_id, r.dropped
        FROM draft_specs s LEFT JOIN simulation.copies c ON (c.draft, c.name) = (label, catalog_name)
        WHERE (draft_id, catalog_name) = (simulation.draft_id(label), r.name);
        CONTINUE WHEN drafted IS NULL OR r.expect_pub_id IS NULL;

        r.model := agent.put(drafted, '{bindings}', agent.list(ARRAY(
            SELECT agent.put(b, '{resource}', coalesce(
                (SELECT f -> 'resource' FROM json_array_elements(form -> 'bindings') f
                 WHERE (simulation.table_of(f), f ->> 'source') = (simulation.table_of(b), b ->> 'source')
                   AND json_typeof(f -> 'resource') = 'object'),
                b -> 'resource'))::text
            FROM json_array_elements(drafted -> 'bindings') b))::json);
        r.dropped := r.dropped || ARRAY(
            SELECT e FROM unnest(simulation.fitting((simulation.read(drafted)).entries,
                                                    simulation.read(r.model))) e
            WHERE e = ANY (SELECT unnest(moved) FROM simulation.drafts WHERE draft = label));
        PERFORM simulation.count('reached', 'the dashboard drops an entry') WHERE r.dropped <> '{}';
        PERFORM simulation.overwrite(r);
    END LOOP;
    PERFORM simulation.send(label);
END
$$;

CREATE FUNCTION simulation.forget_draft(label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM simulation.copies WHERE draft = label;
    DELETE FROM simulation.readouts WHERE draft = label;
    DELETE FROM simulation.drafts WHERE draft = label;
END
$$;

CREATE FUNCTION simulation.is_queued(label text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM simulation.jobs WHERE actor = label);
END
$$;

CREATE FUNCTION simulation.discard(label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT simulation.is_queued(label) THEN
        PERFORM story.as_user(simulation.owner_of(label),
                              format('DELETE FROM drafts WHERE id = %L', id))
        FROM simulation.drafts WHERE draft = label;
        PERFORM simulation.forget_draft(label);
    END IF;
END
$$;

-- Refresh bindings. The user takes the resulting draft for their own.
CREATE FUNCTION simulation.discover(label text, capture text, update_only boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    before json := coalesce(
        (SELECT model FROM simulation.copies WHERE draft = label AND name = capture),
        story.live(capture));
    in_draft macaddr8;
BEGIN
    IF before IS NULL OR simulation.is_queued(label) THEN
        RETURN;
    END IF;
    PERFORM simulation.send(label);
    in_draft := simulation.open_draft(label);

    PERFORM agent.run_discover(story.as_user(simulation.owner_of(label), format(
        'INSERT INTO discovers
             (capture_name, connector_tag_id, draft_id, endpoint_config, update_only)
         VALUES (%L, %L, %L, %L, %L) RETURNING id', capture, '0000000000000000', in_draft,
        before #> '{endpoint,connector,config}', update_only))::macaddr8);

    INSERT INTO simulation.copies
    SELECT label, catalog_name, spec_type, expect_pub_id, spec, false, true, spec
    FROM draft_specs WHERE draft_id = in_draft AND spec_type <> 'materialization'
    ON CONFLICT (draft, name) DO UPDATE
    SET expect_pub_id = excluded.expect_pub_id, model = excluded.model, sent = excluded.sent;
    PERFORM simulation.check_discovered(simulation.streams_of(before), simulation.streams_of(model))
    FROM simulation.copies WHERE draft = label AND name = capture;
END
$$;
