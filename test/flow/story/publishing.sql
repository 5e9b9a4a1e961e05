-- Submitting drafts and discovers, and hearing how they ended.

CREATE TYPE story.outcome AS (status text, errors text);

-- Queues a publication and returns its id. A sealed one arrives as flowctl's
-- do on the newer host: on the agent's connection.
CREATE FUNCTION story.submit(draft text DEFAULT 'draft', dry_run boolean DEFAULT false,
                             detail text DEFAULT NULL, sealed boolean DEFAULT false)
RETURNS macaddr8 LANGUAGE plpgsql AS $$
BEGIN
    IF sealed THEN
        RETURN agent.transact(format(
            'INSERT INTO publications (draft_id, dry_run, detail, user_id, draft_content_hash)
             VALUES (%1$L, %2$L, %3$L, %4$L, agent.draft_hash(%1$L)) RETURNING id',
            story.draft_id(draft), dry_run, detail, story.user_id(story.author(draft))));
    END IF;
    RETURN story.as_user(story.author(draft), format(
        'INSERT INTO publications (draft_id, dry_run, detail) VALUES (%L, %L, %L) RETURNING id',
        story.draft_id(draft), dry_run, detail));
END
$$;

CREATE FUNCTION story.errors_of(draft macaddr8) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(detail, E'\n' ORDER BY scope, detail)
        FROM draft_errors WHERE draft_id = draft);

CREATE FUNCTION story.outcome(publication macaddr8) RETURNS story.outcome LANGUAGE sql AS $$
    SELECT job_status ->> 'type', story.errors_of(draft_id) FROM publications WHERE id = publication
$$;

-- Has the agent run a queued publication.
CREATE FUNCTION story.await(publication macaddr8) RETURNS story.outcome LANGUAGE plpgsql AS $$
BEGIN
    PERFORM agent.finish(agent.load(publication));
    RETURN story.outcome(publication);
END
$$;

CREATE FUNCTION story.publish(draft text DEFAULT 'draft', detail text DEFAULT NULL,
                              sealed boolean DEFAULT false)
RETURNS story.outcome LANGUAGE sql
RETURN story.await(story.submit(draft, false, detail, sealed));

-- The dashboard's Save, which first takes the target of every disabled binding out of the draft.
CREATE FUNCTION story.dashboard_save(draft text DEFAULT 'draft') RETURNS story.outcome
LANGUAGE sql AS $$
    SELECT story.undraft(collection, draft)
    FROM draft_specs, story.bindings_of(spec)
    WHERE draft_id = story.draft_id(draft) AND spec_type = 'capture' AND disable;
    SELECT story.publish(draft);
$$;

CREATE FUNCTION story.test(draft text DEFAULT 'draft') RETURNS story.outcome LANGUAGE sql
RETURN story.await(story.submit(draft, dry_run => true));

-- Sets the scene: the tenant's owner publishes one model, which must succeed.
CREATE FUNCTION story.given(name text, model json) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome story.outcome;
BEGIN
    PERFORM story.draft(name, model, 'given');
    outcome := story.publish('given');
    IF outcome.status <> 'success' THEN
        RAISE 'publishing % ended as %: %', name, outcome.status, outcome.errors;
    END IF;
    PERFORM agent.run_controllers();
    RETURN name;
END
$$;

-- Queues a discover and returns its id. The connector and the config are the
-- drafted or else the live capture's, unless given.
CREATE FUNCTION story.submit_discover(capture text, draft text DEFAULT 'draft',
                                      update_only boolean DEFAULT false,
                                      config json DEFAULT NULL, connector text DEFAULT NULL)
RETURNS macaddr8 LANGUAGE plpgsql AS $$
DECLARE
    id macaddr8 := story.draft_for(capture, draft);
    known json := story.get(coalesce(story.drafted(capture, draft), story.live(capture)),
                            '{endpoint,connector}');
    tag macaddr8;
BEGIN
    tag := agent.transact(format(
        'INSERT INTO agent.connector_tags (image) VALUES (%L)
         ON CONFLICT (image) DO UPDATE SET image = excluded.image RETURNING id',
        coalesce(story.image(connector), story.get(known, '{image}') #>> '{}')));
    RETURN story.as_user(story.author(draft), format(
        'INSERT INTO discovers (capture_name, connector_tag_id, draft_id, endpoint_config, update_only)
         VALUES (%L, %L, %L, %L, %L) RETURNING id',
        capture, tag, id, coalesce(config, story.get(known, '{config}'), '{}'), update_only));
END
$$;

CREATE FUNCTION story.discover(capture text, draft text DEFAULT 'draft',
                               update_only boolean DEFAULT false,
                               config json DEFAULT NULL, connector text DEFAULT NULL)
RETURNS story.outcome LANGUAGE sql AS $$
    SELECT status, story.errors_of(story.draft_id(draft))
    FROM agent.run_discover(
        story.submit_discover(capture, draft, update_only, config, connector)) status
$$;

-- flowctl adds new bindings disabled if the capture's autoDiscover would.
CREATE FUNCTION story.flowctl_discover(capture text, draft text DEFAULT 'draft')
RETURNS story.outcome LANGUAGE sql AS $$
    SELECT story.discover(capture, draft, update_only =>
        json_typeof(setting) IS NOT DISTINCT FROM 'object'
        AND setting ->> 'addNewBindings' IS DISTINCT FROM 'true')
    FROM story.get(coalesce(story.drafted(capture, draft), story.live(capture)),
                   '{autoDiscover}') setting
$$;
