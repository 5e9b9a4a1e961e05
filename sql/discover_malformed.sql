\i test/flow/scenes/file_sources.sql
-- Malformed drafts and histories are left alone, and the agent gives its own answer.

SELECT story.given('acme/s3', s3()), story.given('acme/old', s3()), turns('acme/old', 1);
CREATE EXTENSION flowrules;

CREATE TABLE malformed (what, model) AS VALUES
    ('an unknown key', story.put(s3(), '{surprise}', '1')),
    ('no bindings', story.put(s3(), '{bindings}', NULL)),
    ('a number for a binding', story.put(s3(), '{bindings,1}', '7')),
    ('no target', story.put(s3(), '{bindings,0,target}', NULL)),
    ('a string for autoDiscover', story.put(s3(), '{autoDiscover}', '"yes"'));

-- The agent refuses to discover from them or to publish them, and their bytes stay.
CREATE FUNCTION try(model json, OUT discover text, OUT publish text, OUT unchanged boolean)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM story.draft('acme/s3', model);
    discover := (story.discover('acme/s3', connector => 'source-s3')).status;
    publish := (story.publish()).status;
    unchanged := story.drafted('acme/s3')::text = model::text;
END
$$;
SELECT what, t.* FROM malformed, try(model) t;
SELECT events('acme/s3'), gated FROM state('acme/s3');

-- If a more lenient agent did merge into one, Review would leave its result and log why.
CREATE FUNCTION merge_into(drafted json, merged json) RETURNS boolean LANGUAGE sql AS $$
    SELECT story.draft('acme/s3', drafted);
    SELECT agent.transact(format(
        $q$UPDATE draft_specs SET spec = %L WHERE catalog_name = 'acme/s3';
           UPDATE discovers SET job_status = '{"type":"success"}' WHERE id = %L$q$,
        merged, story.submit_discover('acme/s3', connector => 'source-s3')));
    SELECT story.drafted('acme/s3')::text = merged::text;
$$;
SELECT merge_into(story.put(s3(), '{bindings,1}', '7'), s3('{}')) AS bad_draft_left,
       merge_into(s3(), story.put(s3(), '{bindings}', '{}')) AS bad_merge_left,
       merge_into(s3(), '"text"') AS no_model_left,
       merge_into(s3(), s3('{}')) AS good_merge_left;
SELECT action, detail FROM flowrules.events ORDER BY id;

-- Flow takes any JSON for the resource of a disabled binding. It is kept with the others.
SELECT merge_into(s3(x_and_y() || '{"resource":"too long to show","disable":true,"target":"acme/x"}'::json),
                  s3('{}')) AS left_as_merged;
SELECT json_array_elements(story.drafted('acme/s3') -> 'bindings') -> 'resource' AS resource;

-- A sweep passes over a stored model that is no object.
UPDATE live_specs SET spec = '["autoDiscover"]' WHERE catalog_name = 'acme/s3';
SELECT catalog_name, action FROM flowrules.sweep();

-- Recovery reads past history rows that hold no capture model, whoever wrote them.
INSERT INTO publication_specs (live_spec_id, detail, spec, user_id)
SELECT (agent.live('acme/old')).id, detail, spec::json, agent.system_user_id()
FROM unnest('{NULL, auto-discover changes (1 added)}'::text[]) detail,
     unnest(ARRAY['[]', '{"bindings":[7]}']) spec;
SELECT capture, resource_path FROM flowrules.lost_bindings();

-- An auto-discover that has no row before it removed nothing that is known.
DELETE FROM publication_specs WHERE user_id <> agent.system_user_id();
SELECT capture, resource_path FROM flowrules.lost_bindings();

-- No recovery is drafted from a stored model that is malformed.
SELECT flowrules.draft_recovery('acme/s3', story.user_id('owner@acme.example'));
