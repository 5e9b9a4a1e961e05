-- The main stories, told once in each style by a tenant of that name.

CREATE TABLE variety.outcomes (
    position integer GENERATED ALWAYS AS IDENTITY,
    style text,
    step text,
    outcome text);

CREATE FUNCTION variety.note(s variety.styles, step text, VARIADIC outcome text[]) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO variety.outcomes (style, step, outcome)
    VALUES (s.style, step, replace(array_to_string(outcome, '; '), s.style || '/', ''));
$$;

-- Each step's outcome for the clean model, and the styles that gave another.
CREATE VIEW variety.comparison AS
SELECT clean.step, clean.outcome, count(*) FILTER (WHERE other.outcome = clean.outcome) AS agree,
       string_agg(other.style || ': ' || other.outcome, E'\n')
           FILTER (WHERE other.outcome <> clean.outcome) AS differ
FROM variety.outcomes clean JOIN variety.outcomes other USING (step)
WHERE clean.style = 'clean'
GROUP BY clean.position, clean.step, clean.outcome
ORDER BY clean.position;

-- The stand-in tidies the models that it stores. This gives them their style back.
CREATE PROCEDURE variety.respell_live_specs(s variety.styles) LANGUAGE plpgsql AS $$
BEGIN
    UPDATE live_specs SET spec = variety.spell(spec, s) WHERE catalog_name ^@ (s.style || '/');
    UPDATE publication_specs p SET spec = variety.spell(p.spec, s)
    FROM live_specs l WHERE l.id = live_spec_id AND catalog_name ^@ (s.style || '/');
    COMMIT;
END
$$;

CREATE FUNCTION variety.holds(s variety.styles) RETURNS text
RETURN (SELECT coalesce(string_agg(field || ' ' || state, ', ' ORDER BY field), 'no holds')
        FROM flowrules.holds WHERE materialization ^@ (s.style || '/'));

CREATE FUNCTION variety.entries(model json, s variety.styles) RETURNS text
RETURN (variety.meaning(model, s) #> '{bindings,0,fields}') - 'recommended';

CREATE FUNCTION variety.streams(model json, s variety.styles) RETURNS text
RETURN (SELECT string_agg(concat(b #>> '{resource,stream}', CASE WHEN b -> 'disable' = 'true' THEN ' (off)' END), ', ')
        FROM jsonb_array_elements(variety.meaning(model, s) -> 'bindings') b);

CREATE PROCEDURE variety.tell_reset(s variety.styles) LANGUAGE plpgsql AS $$
DECLARE
    orders text := s.style || '/orders';
    task text := s.style || '/warehouse';
    submitted text;
    config text;
    publication flowid;
    status text;
BEGIN
    PERFORM story.given(orders, variety.spell(story.put(story.collection(), '{writeSchema,default}', '"odd"'), s));
    PERFORM story.infer(orders, '{card/expiry, secret}'), story.rest();
    PERFORM story.given(task, variety.spell(story.materialization(config => '{"x": "odd"}', bindings => ARRAY[
        story.reads(orders, '{"card/expiry": {"DDL": "odd"}, "id": {}}', '{secret}')]), s));
    CALL variety.respell_live_specs(s);
    PERFORM variety.note(s, 'fields', string_agg(field, ' '))
    FROM (SELECT flowrules.fields(story.live(orders))
          EXCEPT SELECT flowrules.fields(story.live(orders), true) ORDER BY 1) gone (field);
    PERFORM variety.note(s, 'preview', string_agg(field || ' ' || outcome, ', ' ORDER BY field))
    FROM flowrules.preview_reset(ARRAY[orders]);
    COMMIT;

    submitted := story.live(task);
    config := story.get(submitted::json, '{bindings,0,fields,require,card/expiry}');
    PERFORM story.draft(orders, variety.spell(story.put(story.live(orders), '{reset}', 'true'), s)),
            story.draft(task, submitted::json);
    publication := story.submit(dry_run => true);
    PERFORM variety.note(s, 'Prepare', variety.entries(story.drafted(task), s));
    status := (story.await(publication)).status;
    PERFORM variety.note(s, 'Undo', status, variety.holds(s),
                         'same bytes: ' || (story.drafted(task)::text = submitted));
    COMMIT;

    status := (story.publish()).status;
    PERFORM story.rest();
    PERFORM variety.note(s, 'reset', status, variety.holds(s), variety.entries(story.live(task), s));
    CALL variety.respell_live_specs(s);
    config := story.get(story.live(task), '{bindings,0,resource,_meta,held,require,card/expiry}');

    PERFORM story.infer(orders, '{card/expiry, secret}'), story.rest();
    PERFORM variety.note(s, 'return', variety.holds(s),
        'same config: ' || (story.get(story.live(task), '{bindings,0,fields,require,card/expiry}')::text = config));
    PERFORM variety.note(s, 'running', selected::text, 'backfill ' || backfill)
    FROM story.running r WHERE r.task ^@ (s.style || '/');
    COMMIT;
END
$$;

CREATE PROCEDURE variety.tell_file_source(s variety.styles) LANGUAGE plpgsql AS $$
DECLARE
    files text := s.style || '/files';
    task text := s.style || '/s3';
    model json := variety.spell(story.capture('source-s3',
        ARRAY[story.put(story.writes(files, 'bucket/x/'), '{resource,x}', '"odd"'), story.writes(files, 'bucket/y/')],
        config => '{"bucket": "bucket", "x": "odd"}', auto_discover => '{"addNewBindings": false}'), s);
    binding text;
    status text;
    draft macaddr8;
BEGIN
    PERFORM story.given(files, story.collection()), story.given(task, model);
    PERFORM variety.note(s, 'Gate', 'interval: ' || (story.status(task) #>> '{auto_discover,interval}'),
                         variety.streams(story.live(task), s));
    COMMIT;

    PERFORM story.draft(task, model);
    status := (story.discover(task)).status;
    PERFORM variety.note(s, 'Review', status, variety.streams(story.drafted(task), s),
        'same bytes: ' || (story.get(story.drafted(task), '{bindings,0}')::text = story.get(model, '{bindings,0}')::text));
    PERFORM story.discard();

    -- As if the capture had been published before flowrules came.
    PERFORM flowrules.set_mode(task, 'off');
    COMMIT;
    PERFORM story.given(task, model);
    PERFORM flowrules.set_mode(task, NULL);
    CALL variety.respell_live_specs(s);
    status := story.auto_discover(task);
    PERFORM story.rest();
    PERFORM variety.note(s, 'Keep', status, variety.streams(story.live(task), s),
                         'running: ' || (SELECT count(*) FROM story.running r WHERE r.task = s.style || '/s3'));

    PERFORM flowrules.set_mode(task, 'off');
    COMMIT;
    PERFORM story.given(task, model), story.auto_discover(task);
    CALL variety.respell_live_specs(s);
    SELECT l.binding INTO binding FROM flowrules.lost_bindings(task) l WHERE resource_path = '{bucket/x/}';
    draft := flowrules.draft_recovery(task, story.user_id('owner@' || s.style || '.example'));
    PERFORM variety.note(s, 'recovery', variety.streams(spec, s), 'same bytes: ' || (strpos(spec::text, binding) > 0))
    FROM draft_specs WHERE draft_id = draft;
    COMMIT;
END
$$;
