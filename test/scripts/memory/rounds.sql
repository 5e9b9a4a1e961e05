-- Rounds that call each function and fire each trigger, all in the caller's own backend. They
-- write the host's rows as the agent would, from copies of what the stand-in once wrote.

SELECT story.tenant('acme'), story.given('acme/orders', story.collection()),
       story.infer('acme/orders', '{total}'), story.rest();
SELECT story.given('acme/warehouse', story.materialization(ARRAY[story.reads('acme/orders', '{"total":{}}')]));

CREATE SCHEMA rounds;
CREATE TABLE rounds.copies AS SELECT catalog_name::text AS label, * FROM live_specs;
CREATE PROCEDURE rounds.copy(label text, name text) LANGUAGE sql AS $$
    INSERT INTO rounds.copies SELECT label, * FROM live_specs WHERE catalog_name = name;
$$;

SELECT story.draft_reset('acme/orders'), story.publish();
CALL rounds.copy('reset', 'acme/orders');
SELECT story.infer('acme/orders', '{total}'), story.rest();
INSERT INTO rounds.copies (label, catalog_name, spec_type, spec, built_spec)
SELECT 'mistyped', catalog_name, spec_type, replace(spec::text, '"total"', '"typo":{},"total"')::json,
       built_spec
FROM rounds.copies WHERE label = 'acme/warehouse';

-- Two file sources: one that is written in every round, and one that lost a binding long ago.
SELECT flowrules.set_mode('acme/', 'off', 'file_sources');
SELECT story.given(name, story.capture('source-s3', ARRAY[story.writes('acme/orders', 'bucket/x/'),
                                                          story.writes('acme/orders', 'bucket/y/')],
                                       config => '{"bucket": "bucket"}', auto_discover => '{}'))
FROM unnest('{acme/s3, acme/old}'::text[]) name;
CALL rounds.copy('written', 'acme/s3');
SELECT story.auto_discover('acme/s3'), story.auto_discover('acme/old');
CALL rounds.copy('discovered', 'acme/s3');
SELECT flowrules.set_mode('acme/', NULL, 'file_sources'), count(*) FROM flowrules.sweep();

SELECT story.draft_reset('acme/orders', draft => 'reset'),
       story.draft_reset('acme/orders', draft => 'refused'),
       story.draft('acme/warehouse', (SELECT spec FROM rounds.copies WHERE label = 'mistyped'), 'refused'),
       story.draft('acme/warehouse', (SELECT spec FROM rounds.copies WHERE label = 'mistyped'), 'mistyped'),
       story.draft('acme/warehouse', '{"bindings": [1]}', 'malformed'),
       story.draft('acme/orders', story.put(story.put(story.live('acme/orders'), '{reset}', 'true'),
                                            '{writeSchema,$ref}', '"#nowhere"'), 'unpredictable'),
       story.draft('acme/s3', (SELECT spec FROM rounds.copies WHERE label = 'written'), 'refresh');
SELECT story.submit_discover('acme/s3', 'refresh');

CREATE PROCEDURE rounds.write(of_label text, detail text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    pub_id macaddr8 := internal.id_generator();
BEGIN
    WITH written AS (
        INSERT INTO live_specs (catalog_name, spec_type, spec, built_spec, last_pub_id, last_build_id,
                                data_plane_id, controller_task_id)
        SELECT catalog_name, spec_type, spec, built_spec, pub_id, pub_id, pub_id, pub_id
        FROM rounds.copies WHERE label = of_label
        ON CONFLICT (catalog_name) DO UPDATE
        SET (spec, built_spec, last_pub_id, last_build_id) = (excluded.spec, excluded.built_spec, pub_id, pub_id)
        RETURNING id)
    INSERT INTO publication_specs (live_spec_id, pub_id, detail, spec, spec_type, user_id)
    SELECT written.id, pub_id, write.detail, spec, spec_type, story.user_id('support@estuary.dev')
    FROM written, rounds.copies c WHERE label = of_label
    ON CONFLICT DO NOTHING;
END
$$;

CALL rounds.write('acme/orders');

CREATE PROCEDURE rounds.test(draft text) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO publications (user_id, draft_id, dry_run)
    SELECT user_id, id, true FROM drafts WHERE detail = draft;
    UPDATE publications SET job_status = '{"type": "success"}' WHERE job_status ->> 'type' = 'queued';
END
$$;

-- A user's publication of the draft and the copy that have this label.
CREATE PROCEDURE rounds.publish(of_label text) LANGUAGE sql AS $$
    INSERT INTO publications (user_id, draft_id, dry_run)
    SELECT user_id, id, false FROM drafts WHERE detail = of_label;
    CALL rounds.write(of_label);
    UPDATE publications SET job_status = '{"type": "success"}' WHERE job_status ->> 'type' = 'queued';
$$;

CREATE PROCEDURE rounds.refresh() LANGUAGE sql AS $$
    DELETE FROM internal.tasks WHERE task_type <> 2;
    UPDATE discovers SET job_status = '{"type": "queued"}';
    UPDATE draft_specs SET spec = (SELECT spec FROM rounds.copies WHERE label = 'discovered')
    WHERE catalog_name = 'acme/s3';
    UPDATE discovers SET job_status = '{"type": "success"}';
$$;

-- Each step is a transaction, and ends with the event or the SQLSTATE given, if one is.
CREATE TABLE rounds.steps (
    position integer GENERATED ALWAYS AS IDENTITY,
    kind text,
    outcome text,
    statement text);
INSERT INTO rounds.steps (kind, outcome, statement) VALUES
    ('trigger', 'lifted', $$CALL rounds.test('reset')$$),
    ('trigger', '23514', $$CALL rounds.test('refused')$$),
    ('trigger', 'declined', $$CALL rounds.test('malformed')$$),
    ('trigger', 'declined', $$CALL rounds.test('unpredictable')$$),
    ('trigger', 'held', $$CALL rounds.write('reset')$$),
    ('trigger', 'returning', $$CALL rounds.write('acme/orders')$$),
    ('trigger', 'restored', $$CALL rounds.write('acme/warehouse')$$),
    ('trigger', '23514', $$CALL rounds.publish('mistyped'); SET CONSTRAINTS ALL IMMEDIATE$$),
    ('trigger', 'gated', $$CALL rounds.write('written')$$),
    ('trigger', 'bindings_kept', $$CALL rounds.write('discovered', 'auto-discover changes (1 removed)')$$),
    ('trigger', 'reviewed', $$CALL rounds.refresh()$$),
    ('function', 'lifted', $$SELECT flowrules.prepare_draft(story.draft_id('reset'))$$),
    ('function', '23514', $$SELECT flowrules.prepare_draft(story.draft_id('refused'))$$),
    ('function', NULL, $$SELECT flowrules.fields(story.live('acme/orders'), true)$$),
    ('function', '22023', $$SELECT flowrules.fields('{"schema": {"$ref": "#nowhere"}}')$$),
    ('function', NULL, $$SELECT flowrules.keep_bindings(story.live('acme/s3'), '{"bindings": []}')$$),
    ('function', '22023', $$SELECT flowrules.keep_bindings(story.live('acme/s3'), '[]')$$),
    ('function', NULL, $$SELECT flowrules.preview_reset('{acme/orders}')$$),
    ('function', '42704', $$SELECT flowrules.preview_reset('{acme/orders, acme/none}')$$),
    ('function', NULL, $$SELECT flowrules.lost_bindings('acme/old'), flowrules.is_filesource('a:b')$$),
    ('function', 'recovery_drafted', $$SELECT flowrules.draft_recovery('acme/old', story.user_id('owner@acme.example'))$$),
    ('function', '42704', $$SELECT flowrules.draft_recovery('acme/none', story.user_id('owner@acme.example'))$$),
    ('function', NULL, $$SELECT flowrules.sweep()$$),
    ('function', NULL, $$SELECT flowrules.release('acme/warehouse')$$),
    ('function', '42704', $$SELECT flowrules.exclude_field('acme/none', 'acme/orders', 'tax_id')$$),
    ('function', NULL, $$SELECT flowrules.set_mode('x/', 'off'), flowrules.set_grace('x/', '1h')$$),
    ('function', NULL, $$SELECT flowrules.pause(), flowrules.resume()$$),
    ('function', 'attached', $$SELECT flowrules.detach(), flowrules.attach()$$),
    ('function', NULL, $$SELECT flowrules.status()$$);

CREATE PROCEDURE rounds.take(step rounds.steps) LANGUAGE plpgsql AS $$
DECLARE
    seen bigint := (SELECT coalesce(max(id), 0) FROM flowrules.events);
    failure text;
BEGIN
    BEGIN
        EXECUTE step.statement;
    EXCEPTION WHEN OTHERS THEN
        IF SQLSTATE IS DISTINCT FROM step.outcome THEN
            RAISE;
        END IF;
        failure := SQLSTATE;
    END;
    COMMIT;

    IF failure IS NULL AND step.outcome <> ALL (ARRAY(SELECT action FROM flowrules.events WHERE id > seen) || ''::text) THEN
        RAISE '% did not end as %', step.statement, step.outcome
        USING DETAIL = ARRAY(SELECT detail FROM flowrules.events WHERE id > seen);
    END IF;
END
$$;

CREATE PROCEDURE rounds.play(count integer) LANGUAGE plpgsql AS $$
DECLARE
    step rounds.steps;
BEGIN
    FOR i IN 1..count LOOP
        FOREACH step IN ARRAY ARRAY(SELECT s FROM rounds.steps s ORDER BY position) LOOP
            CALL rounds.take(step);
        END LOOP;

        -- Growing tables would slow the later rounds down.
        DELETE FROM publications;
        UPDATE internal.tasks SET inbox = NULL;
        DELETE FROM drafts WHERE detail = 'acme/old';
        DELETE FROM publication_specs WHERE live_spec_id <> (agent.live('acme/old')).id;
        DELETE FROM flowrules.events;
        DELETE FROM flowrules._holds WHERE closed_at IS NOT NULL;
    END LOOP;
END
$$;

-- In kB: what the backend's memory contexts hold, and all that the kernel has given it.
-- The server's pending statistics come and go with a timer.
CREATE VIEW rounds.memory AS
SELECT (SELECT sum(used_bytes) / 1024 FROM pg_backend_memory_contexts
        WHERE name <> 'PgStat Pending')::integer AS contexts,
       substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')::integer AS resident;
