-- Publishing files as late flowctl does. It writes through the agent's API, so every statement
-- arrives on the agent's connection. "files" is a JSON object of models by name.

-- A file's expectPubId goes beside its model, and a model that is null is a deletion.
CREATE FUNCTION story.read_files(files json)
RETURNS TABLE (name text, spec_type catalog_spec_type, model json, expect_pub_id macaddr8)
LANGUAGE sql AS $$
    SELECT key,
           CASE WHEN model IS NOT NULL THEN coalesce(
               (SELECT l.spec_type FROM live_specs l WHERE catalog_name = key), story.type_of(model)) END,
           model, (value ->> 'expectPubId')::macaddr8
    FROM json_each(agent.mask(files)), LATERAL (
        SELECT CASE WHEN json_typeof(value) <> 'null'
                    THEN agent.unmask(agent.put(value, '{expectPubId}', NULL)) END) m (model)
$$;

-- One transaction writes all the specs, and then the draft's updated_at.
CREATE FUNCTION story.stage(files json, draft text DEFAULT 'draft') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    id macaddr8 := story.draft_for((SELECT min(name) FROM story.read_files(files)), draft);
BEGIN
    PERFORM agent.transact(
        string_agg(format(
            'INSERT INTO draft_specs (draft_id, catalog_name, spec_type, spec, expect_pub_id)
             VALUES (%L, %L, %L, %L, %L)
             ON CONFLICT (draft_id, catalog_name) DO UPDATE SET updated_at = clock_timestamp(),
                 spec_type = excluded.spec_type, spec = excluded.spec,
                 expect_pub_id = excluded.expect_pub_id;',
            id, name, spec_type, model, expect_pub_id), '')
        || format('UPDATE drafts SET updated_at = clock_timestamp() WHERE id = %L', id))
    FROM story.read_files(files);
    RETURN draft;
END
$$;

CREATE FUNCTION story.stage(name text, model json, draft text DEFAULT 'draft',
                            expect_pub_id macaddr8 DEFAULT NULL)
RETURNS text LANGUAGE sql AS $$
    SELECT story.stage(json_build_object(name, CASE
        WHEN expect_pub_id IS NULL THEN model
        ELSE story.put(model, '{expectPubId}', to_json(expect_pub_id)) END), draft);
    SELECT name;
$$;

-- The errors of the validation on the user's machine, or NULL.
CREATE FUNCTION story.flowctl_check(files json) RETURNS text LANGUAGE sql
RETURN agent.call('check_locally', (SELECT json_agg(f) FROM story.read_files(files) f),
                  'REPEATABLE READ');

CREATE FUNCTION story.flowctl_check(name text, model json) RETURNS text LANGUAGE sql
RETURN story.flowctl_check(json_build_object(name, model));

-- Checks the files, stages them in a new draft, submits that sealed, and leaves no draft behind.
CREATE FUNCTION story.flowctl_publish(files json, dry_run boolean DEFAULT false,
                                      checked boolean DEFAULT true, email text DEFAULT NULL)
RETURNS story.outcome LANGUAGE plpgsql AS $$
DECLARE
    errors text := CASE WHEN checked THEN story.flowctl_check(files) END;
    outcome story.outcome;
BEGIN
    IF errors IS NOT NULL THEN
        RETURN ('refusedLocally'::text, errors);
    END IF;

    PERFORM story.open_draft(coalesce(email, story.owner_of(min(name))), 'flowctl')
    FROM story.read_files(files);
    PERFORM story.stage(files, 'flowctl');
    outcome := story.await(story.submit('flowctl', dry_run, sealed => true));
    PERFORM agent.transact($q$DELETE FROM drafts WHERE detail = 'flowctl'$q$);
    RETURN outcome;
END
$$;

CREATE FUNCTION story.flowctl_publish(name text, model json, dry_run boolean DEFAULT false,
                                      checked boolean DEFAULT true, email text DEFAULT NULL)
RETURNS story.outcome LANGUAGE sql
RETURN story.flowctl_publish(json_build_object(name, model), dry_run, checked, email);
