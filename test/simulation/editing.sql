-- What users do: copy specs, edit their copies, and send them. An action that does not apply
-- does nothing, so that any steps can be left out of a history.

-- "origin" is dashboard (the live spec, with expect_pub_id), flowctl (the same without) or git.
CREATE FUNCTION simulation.copy(to_draft text, of_spec text, origin text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := (SELECT l FROM live_specs l
                        WHERE catalog_name = of_spec AND spec IS NOT NULL);
    type catalog_spec_type := coalesce(live.spec_type, 'materialization');
    file json := live.spec;
BEGIN
    IF file IS NULL AND simulation.short_name(of_spec) NOT IN ('warehouse', 'annex', 'mirror') THEN
        RETURN;
    ELSIF file IS NULL OR origin = 'git' AND type = 'materialization' THEN
        file := simulation.task_file(of_spec);
    ELSIF origin = 'git' AND type = 'collection' THEN
        file := simulation.collection_file(simulation.key_of(file), simulation.declared_in(file),
                                           (SELECT alias FROM simulation.collections WHERE name = of_spec));
    END IF;

    INSERT INTO simulation.copies (draft, name, spec_type, from_git, expect_pub_id, original, model)
    VALUES (to_draft, of_spec, type, origin = 'git' OR live.spec IS NULL,
            CASE origin WHEN 'dashboard' THEN live.last_pub_id END, file, file)
    ON CONFLICT DO NOTHING;
END
$$;

-- Drafts a task under the name of its twin, which must be free. Deleting the task in the same
-- draft makes that a rename.
CREATE FUNCTION simulation.clone(to_draft text, task text, origin text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    twin text := CASE task WHEN 'acme/annex' THEN 'acme/warehouse' ELSE 'acme/annex' END;
BEGIN
    INSERT INTO simulation.copies (draft, name, spec_type, from_git, original, model)
    SELECT to_draft, twin, 'materialization', origin = 'git', file, file
    FROM (SELECT CASE origin WHEN 'git' THEN simulation.task_file(task) ELSE story.live(task) END)
         f (file)
    WHERE story.live(task) IS NOT NULL AND story.live(twin) IS NULL
    ON CONFLICT DO NOTHING;
END
$$;

CREATE FUNCTION simulation.without_entry(binding json, field text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
    excluded text[] := agent.strings(binding #> '{fields,exclude}');
BEGIN
    IF field = ANY (excluded) THEN
        RETURN agent.put(binding, '{fields,exclude}', to_json(array_remove(excluded, field)));
    END IF;
    RETURN agent.put(binding, ARRAY['fields', 'require', field], NULL);
END
$$;

-- The binding after an edit, or NULL if the edit removes it.
CREATE FUNCTION simulation.edited_binding(binding json, verb text, what text, tag text)
RETURNS json LANGUAGE plpgsql AS $$
BEGIN
    IF verb IN ('require', 'exclude', 'drop') THEN
        binding := simulation.without_entry(binding, what);
    END IF;
    RETURN CASE verb
        WHEN 'drop' THEN binding
        WHEN 'require' THEN
            agent.put(binding, ARRAY['fields', 'require', what], simulation.config(tag)::json)
        WHEN 'exclude' THEN agent.put(binding, '{fields,exclude}',
                                      to_json(agent.strings(binding #> '{fields,exclude}') || what))
        WHEN 'disable' THEN agent.put(binding, '{disable}', 'true')
        WHEN 'enable' THEN agent.put(binding, '{disable}', NULL)
        WHEN 'policy' THEN agent.put(binding, '{onIncompatibleSchemaChange}', to_json(what))
        WHEN 'backfill' THEN
            agent.put(binding, '{backfill}', to_json(agent.backfill_of(binding) + 1))
        WHEN 'lower' THEN agent.put(binding, '{backfill}', NULL)
        WHEN 'repoint' THEN agent.put(binding, '{source}', to_json(simulation.full_name(what)))
        WHEN 'unbind' THEN NULL
    END;
END
$$;

-- The spec after an edit. "part" is a binding's table or stream, a field, or a secret's tag.
CREATE FUNCTION simulation.edited(model json, verb text, part text, what text, tag text)
RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    bindings json[] := ARRAY(SELECT json_array_elements(model -> 'bindings'));
    place integer := (SELECT n FROM unnest(bindings) WITH ORDINALITY e (b, n)
                      WHERE part IN (b #>> '{resource,table}', b #>> '{resource,stream}'));
BEGIN
    CASE verb
    WHEN 'reset' THEN RETURN agent.put(model, '{reset}', 'true');
    WHEN 'unreset' THEN RETURN agent.put(model, '{reset}', NULL);
    WHEN 'declare', 'undeclare' THEN
        RETURN agent.put(model, ARRAY['writeSchema', 'properties', part],
                         CASE verb WHEN 'declare'
                         THEN simulation.properties(ARRAY[part], false)::json -> part END);
    WHEN 'alias' THEN RETURN agent.put(model, '{projections,r}', '"/c"');
    WHEN 'unalias' THEN RETURN agent.put(model, '{projections}', NULL);
    WHEN 'delete' THEN RETURN NULL;
    WHEN 'stop', 'start' THEN RETURN agent.put(model, '{shards,disable}', to_json(verb = 'stop'));
    WHEN 'rotate' THEN
        RETURN agent.put(model, '{endpoint,connector,config}', simulation.config(part)::json);
    WHEN 'automate' THEN
        RETURN agent.put(model, '{autoDiscover}',
                         json_build_object('addNewBindings', part = 'add'));
    WHEN 'reorder' THEN bindings := bindings[2:] || bindings[:1];
    WHEN 'bind' THEN
        IF place IS NULL THEN
            bindings := bindings || CASE WHEN part LIKE '%/%'
                THEN story.writes(simulation.full_name(what), part)
                ELSE story.reads(simulation.full_name(what), into_table => part) END;
        END IF;
    ELSE
        IF place IS NOT NULL THEN
            bindings[place] := simulation.edited_binding(bindings[place], verb, what, tag);
        END IF;
    END CASE;
    RETURN agent.put(model, '{bindings}', agent.list(bindings::text[])::json);
END
$$;

CREATE FUNCTION simulation.edit(verb text, in_draft text, spec text, details text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM simulation.copies WHERE draft = in_draft AND name = spec) THEN
        PERFORM simulation.copy(in_draft, spec, 'dashboard');
    END IF;
    UPDATE simulation.copies
    SET model = simulation.edited(model, verb, details[1], details[2], details[3]),
        hidden = ARRAY(SELECT h FROM unnest(hidden) h WHERE NOT (resource = details[1] AND (
            verb IN ('unbind', 'repoint') OR verb IN ('require', 'exclude') AND field = details[2])) IS TRUE)
    WHERE draft = in_draft AND name = spec AND model IS NOT NULL;
END
$$;

-- Writes the copies that changed over whatever the draft has. Returns its id, if it has one.
CREATE FUNCTION simulation.send(label text) RETURNS macaddr8 LANGUAGE plpgsql AS $$
DECLARE
    to_draft macaddr8 := (SELECT id FROM simulation.drafts WHERE draft = label);
    changed simulation.copies[];
BEGIN
    SELECT array_agg((draft, name, spec_type, from_git, expect_pub_id, NULL, model, true, model,
                      own, hidden)::simulation.copies ORDER BY name)
    INTO changed FROM simulation.copies
    WHERE draft = label AND (NOT is_sent OR sent::text IS DISTINCT FROM model::text);

    IF changed IS NOT NULL THEN
        to_draft := story.as_user(simulation.owner_of(label), format(
            'SELECT simulation.write_draft(%L, %L)', to_draft, changed));
        INSERT INTO simulation.drafts VALUES (label, to_draft) ON CONFLICT DO NOTHING;
        UPDATE simulation.copies SET is_sent = true, sent = model WHERE draft = label;
        UPDATE simulation.jobs
        SET raced = true, rewritten = true,
            rewrites = rewrites || CASE WHEN stage <> 'queued' THEN changed END
        WHERE publication IN (SELECT id FROM publications WHERE draft_id = to_draft);
        IF FOUND THEN
            UPDATE simulation.drafts SET rewritten = true WHERE draft = label;
        END IF;
    END IF;
    RETURN to_draft;
END
$$;

-- The entries that a draft lacks, of the user's own models or else of the live ones.
CREATE FUNCTION simulation.lifted_from(label text) RETURNS simulation.entry[]
LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT (catalog_name, e.resource, e.field, e.kind, e.config)::simulation.entry
        FROM simulation.drafts d JOIN draft_specs s ON draft_id = d.id
        LEFT JOIN simulation.copies c ON (c.draft, c.name) = (label, catalog_name) AND is_sent,
             LATERAL (SELECT * FROM simulation.entries_of(coalesce(sent, story.live(catalog_name)))
                      EXCEPT SELECT * FROM simulation.entries_of(spec)) e
        WHERE d.draft = label AND s.spec_type = 'materialization' AND spec IS NOT NULL
          AND spec::text IS DISTINCT FROM sent::text);
END
$$;

CREATE FUNCTION simulation.submit(label text, is_test boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    draft_id macaddr8 := simulation.send(label);
    queued macaddr8;
    d simulation.drafts;
BEGIN
    IF draft_id IS NULL THEN
        RETURN;
    END IF;
    BEGIN
        queued := story.as_user(simulation.owner_of(label), format(
            'SELECT simulation.write_publication(%L, %L)', draft_id, is_test));
        UPDATE simulation.drafts
        SET lifted = ARRAY(SELECT DISTINCT unnest(lifted || simulation.lifted_from(label)))
        WHERE draft = label RETURNING * INTO d;
        INSERT INTO simulation.jobs (actor, publication, stage, dry_run, rewritten, raced)
        VALUES (label, queued, 'queued', is_test, d.rewritten, NOT simulation.extension_is('watching'));
        UPDATE simulation.jobs SET lifted = d.lifted WHERE actor = label AND NOT orphaned;
    EXCEPTION WHEN check_violation OR object_not_in_prerequisite_state THEN
        PERFORM simulation.check_refusal(label, SQLERRM);
    END;
    PERFORM simulation.check_draft(label);
END
$$;

-- A client reads the materializations of a draft, as flowctl or a second tab would.
CREATE FUNCTION simulation.read_draft(label text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    lacking simulation.entry[] := simulation.lifted_from(label);
BEGIN
    DELETE FROM simulation.readouts WHERE draft = label;
    INSERT INTO simulation.readouts
    SELECT label, catalog_name, s.expect_pub_id, spec, coalesce(own, sent, story.live(catalog_name), spec),
           ARRAY(SELECT DISTINCT l FROM unnest(lacking || hidden) l
                 WHERE task = catalog_name AND l = ANY (d.lifted))
    FROM simulation.drafts d JOIN draft_specs s ON draft_id = d.id
    LEFT JOIN simulation.copies c ON (c.draft, c.name) = (label, catalog_name) AND is_sent
    WHERE d.draft = label AND s.spec_type = 'materialization' AND spec IS NOT NULL;
END
$$;

-- What was read becomes the user's own copy, and goes into the draft.
CREATE FUNCTION simulation.write_back(label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM simulation.copies
    WHERE (draft, name) IN (SELECT draft, name FROM simulation.readouts WHERE draft = label);
    INSERT INTO simulation.copies
        (draft, name, spec_type, from_git, expect_pub_id, original, model, own, hidden)
    SELECT draft, name, 'materialization', false, expect_pub_id, model, model, own, hidden
    FROM simulation.readouts WHERE draft = label;
    IF FOUND THEN
        PERFORM simulation.send(label);
    END IF;
END
$$;

-- A user confirms that their copy is meant to replace the live spec, with its expect_pub_id.
CREATE FUNCTION simulation.confirm(label text, spec text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.copies c SET expect_pub_id = pub_id, is_sent = false, hidden = NULL
    FROM simulation.seen s
    WHERE (draft, c.name, s.name) = (label, spec, spec) AND s.model IS NOT NULL;
    IF FOUND THEN
        PERFORM simulation.send(label);
    END IF;
END
$$;

CREATE FUNCTION simulation.forget_draft(label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM simulation.copies WHERE draft = label;
    DELETE FROM simulation.readouts WHERE draft = label;
    DELETE FROM simulation.drafts WHERE draft = label;
    UPDATE simulation.jobs SET raced = true, orphaned = true WHERE actor = label;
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
    in_draft := coalesce(simulation.send(label), story.as_user(
        simulation.owner_of(label), 'SELECT simulation.write_draft(NULL, NULL)')::macaddr8);
    INSERT INTO simulation.drafts VALUES (label, in_draft) ON CONFLICT DO NOTHING;

    PERFORM agent.run_discover(story.as_user(simulation.owner_of(label), format(
        'INSERT INTO discovers
             (capture_name, connector_tag_id, draft_id, endpoint_config, update_only)
         VALUES (%L, %L, %L, %L, %L) RETURNING id', capture, '0000000000000000', in_draft,
        before #> '{endpoint,connector,config}', update_only))::macaddr8);

    INSERT INTO simulation.copies
    SELECT label, catalog_name, spec_type, false, expect_pub_id, spec, spec, true, spec
    FROM draft_specs WHERE draft_id = in_draft AND spec_type <> 'materialization'
    ON CONFLICT (draft, name) DO UPDATE SET model = excluded.model, sent = excluded.sent;
    PERFORM simulation.check_discovered(capture, simulation.streams_of(before),
                                        simulation.streams_of(model))
    FROM simulation.copies WHERE draft = label AND name = capture;
END
$$;
