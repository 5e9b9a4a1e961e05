-- Writing drafts as a client does. A draft goes by a label, kept as its detail.

CREATE FUNCTION story.draft_id(draft text DEFAULT 'draft') RETURNS macaddr8 LANGUAGE sql
RETURN (SELECT id FROM drafts WHERE detail = draft);

CREATE FUNCTION story.author(draft text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    author text := (SELECT email FROM drafts d JOIN auth.users u ON u.id = d.user_id
                    WHERE d.detail = draft);
BEGIN
    IF author IS NULL THEN
        RAISE 'there is no draft "%"', draft;
    END IF;
    RETURN author;
END
$$;

CREATE FUNCTION story.discard(draft text DEFAULT 'draft') RETURNS text LANGUAGE sql AS $$
    SELECT story.as_user(story.author(draft), format('DELETE FROM drafts WHERE id = %L', id))
    FROM drafts WHERE detail = draft;
    SELECT draft;
$$;

-- Starts an empty draft, in place of any other with that label.
CREATE FUNCTION story.open_draft(email text, draft text DEFAULT 'draft') RETURNS text
LANGUAGE sql AS $$
    SELECT story.discard(draft);
    SELECT story.as_user(email, format('INSERT INTO drafts (detail) VALUES (%L)', draft));
    SELECT draft;
$$;

-- A draft that is not open yet is opened by the owner of the name's tenant.
CREATE FUNCTION story.draft_for(name text, draft text) RETURNS macaddr8 LANGUAGE plpgsql AS $$
BEGIN
    IF story.draft_id(draft) IS NULL THEN
        PERFORM story.open_draft(story.owner_of(name), draft);
    END IF;
    RETURN story.draft_id(draft);
END
$$;

-- Drafts a model, or a deletion if the model is NULL.
CREATE FUNCTION story.draft(name text, model json, draft text DEFAULT 'draft',
                            expect_pub_id macaddr8 DEFAULT NULL,
                            spec_type catalog_spec_type DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    id macaddr8 := story.draft_for(name, draft);
BEGIN
    PERFORM story.as_user(story.author(draft), format(
        'INSERT INTO draft_specs (draft_id, catalog_name, spec_type, spec, expect_pub_id)
         VALUES (%L, %L, %L, %L, %L)
         ON CONFLICT (draft_id, catalog_name) DO UPDATE SET updated_at = now(),
             spec_type = excluded.spec_type, spec = excluded.spec,
             expect_pub_id = excluded.expect_pub_id',
        id, name,
        coalesce(spec_type, (SELECT l.spec_type FROM live_specs l WHERE catalog_name = name),
                 story.type_of(model)),
        model, expect_pub_id));
    RETURN name;
END
$$;

CREATE FUNCTION story.live(name text) RETURNS json LANGUAGE sql
RETURN (SELECT spec FROM live_specs WHERE catalog_name = name);

CREATE FUNCTION story.drafted(name text, draft text DEFAULT 'draft') RETURNS json LANGUAGE sql
RETURN (SELECT s.spec FROM draft_specs s JOIN drafts d ON d.id = s.draft_id
        WHERE d.detail = draft AND s.catalog_name = name);

-- Copies a live spec into a draft, expecting its present publication.
CREATE FUNCTION story.draft_live(name text, draft text DEFAULT 'draft') RETURNS text
LANGUAGE sql
RETURN (SELECT story.draft(name, spec, draft, last_pub_id) FROM agent.live(name));

-- Changes one value of a drafted spec, which is first copied in if need be.
CREATE FUNCTION story.edit(name text, path text[], value json, draft text DEFAULT 'draft')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF story.drafted(name, draft) IS NULL THEN
        PERFORM story.draft_live(name, draft);
    END IF;
    PERFORM story.as_user(story.author(draft), format(
        'UPDATE draft_specs SET spec = %L, updated_at = now()
         WHERE draft_id = %L AND catalog_name = %L',
        story.put(story.drafted(name, draft), path, value), story.draft_id(draft), name));
    RETURN name;
END
$$;

CREATE FUNCTION story.undraft(name text, draft text DEFAULT 'draft') RETURNS text
LANGUAGE sql AS $$
    SELECT story.as_user(story.author(draft), format(
        'DELETE FROM draft_specs WHERE draft_id = %L AND catalog_name = %L',
        story.draft_id(draft), name));
    SELECT name;
$$;

-- The dashboard's dataflow reset, of a capture's collections or of one
-- collection. It drafts the capture too, but never a materialization.
CREATE FUNCTION story.draft_reset(name text, draft text DEFAULT 'draft') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := agent.live(name);
    spec text;
BEGIN
    FOREACH spec IN ARRAY coalesce(live.writes_to, ARRAY[name]) LOOP
        PERFORM story.edit(spec, '{reset}', 'true', draft);
    END LOOP;
    FOR spec IN SELECT catalog_name FROM live_specs
                WHERE id IN (SELECT source_id FROM live_spec_flows
                             WHERE flow_type = 'capture' AND live.id IN (source_id, target_id))
    LOOP
        IF story.drafted(spec, draft) IS NULL THEN
            PERFORM story.draft_live(spec, draft);
        END IF;
    END LOOP;
    RETURN name;
END
$$;
