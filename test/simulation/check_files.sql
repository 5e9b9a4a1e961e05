-- Judging the file source against what its user published. Its root is "bucket/".

-- P5, for the bindings before and after a discover.
CREATE FUNCTION simulation.check_discovered(capture text, before text[], after text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    found_anew text[] := after[cardinality(before) + 1:];
    by_hand boolean := EXISTS (SELECT FROM unnest(before) stream WHERE stream NOT LIKE 'bucket/ %');
BEGIN
    IF (simulation.tenant_of(capture)).file_sources <> 'enforce' THEN
        IF EXISTS (SELECT FROM unnest(after) stream WHERE stream NOT LIKE 'bucket/ %') THEN
            PERFORM simulation.fail('P5', 'bindings were kept in spite of the mode');
        END IF;
    ELSIF after[:cardinality(before)] <> before THEN
        PERFORM simulation.fail('P5', 'a discover removed or changed a binding', VARIADIC after);
    ELSIF cardinality(found_anew) > 1 OR found_anew[1] NOT LIKE 'bucket/ %'
          OR by_hand AND found_anew[1] LIKE '% on' THEN
        PERFORM simulation.fail('P5', 'a discover added more than a disabled root', VARIADIC after);
    END IF;
END
$$;

-- A lone root may be gated or not, by whether it has had its auto-discover.
CREATE FUNCTION simulation.check_gated(capture text, model json) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    by_hand boolean := EXISTS (SELECT FROM unnest(simulation.streams_of(model)) stream
                               WHERE stream NOT LIKE 'bucket/ %');
    enforced boolean := (simulation.tenant_of(capture)).file_sources = 'enforce';
    gated boolean := story.status(capture) #> '{auto_discover,interval}' IS NOT NULL;
BEGIN
    IF by_hand AND enforced AND NOT gated AND model -> 'autoDiscover' IS NOT NULL THEN
        PERFORM simulation.fail('P5', 'hand-written bindings are open to auto-discover', capture);
    ELSIF gated AND NOT enforced AND simulation.streams_of(model) = '{}' THEN
        PERFORM simulation.fail('P11', 'auto-discover is paused in spite of the mode', capture);
    END IF;
END
$$;

-- The enabled bindings are those that run, and each has its edge.
CREATE FUNCTION simulation.check_running_streams(live simulation.changed, streams text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    enabled text[] := ARRAY(SELECT stream FROM unnest(streams) stream WHERE stream LIKE '% on');
    targets text[] := ARRAY(SELECT DISTINCT split_part(unnest(enabled), ' ', 2) ORDER BY 1);
BEGIN
    IF enabled <> ARRAY(
        SELECT concat_ws(' ', b #>> '{resourcePath,0}', b #>> '{collection,name}',
                         agent.backfill_of(b), 'on')
        FROM json_array_elements(live.built_spec -> 'bindings') b) THEN
        PERFORM simulation.fail('P5', 'the bindings that run are not those of the model');
    ELSIF targets <> ARRAY(SELECT catalog_name::text
                           FROM live_spec_flows JOIN live_specs ON id = target_id
                           WHERE source_id = live.id ORDER BY 1)
       OR targets <> (SELECT coalesce(writes_to, '{}') FROM live_specs WHERE id = live.id) THEN
        PERFORM simulation.fail('P5', 'the edges are not those of the model');
    END IF;
END
$$;

CREATE FUNCTION simulation.check_file_source(step simulation.step, live simulation.changed,
                                             as_built text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    basis json := coalesce(as_built, live.old_model);
    wanted text[] := (SELECT streams FROM simulation.file_sources WHERE name = live.name);
    stored text[] := simulation.streams_of(live.spec);
    kept boolean := stored <> simulation.streams_of(basis);
BEGIN
    -- The agent raises a lowered counter again.
    IF live.name = ANY (step.submitted) THEN
        UPDATE simulation.file_sources SET streams = ARRAY(
            SELECT concat_ws(' ', word[1], word[2], greatest(word[3]::integer, CASE word[4]
                       WHEN 'on' THEN (live.old_counters ->> word[1])::integer END), word[4])
            FROM unnest(streams) stream, string_to_array(stream, ' ') word)
        WHERE name = live.name RETURNING streams INTO wanted;
    END IF;

    IF (step.job).discovers THEN
        PERFORM simulation.check_discovered(live.name, wanted, stored);
        UPDATE simulation.file_sources SET streams = stored WHERE name = live.name;
    ELSIF stored <> wanted THEN
        PERFORM simulation.fail('P7', 'a file source is not as its user published it',
                                VARIADIC stored);
    END IF;
    PERFORM simulation.check_gated(live.name, live.spec),
            simulation.check_running_streams(live, stored);

    IF agent.put(live.spec, '{bindings}', '[]')::text <> agent.put(basis, '{bindings}', '[]')::text THEN
        PERFORM simulation.fail('P6', 'a file source changed outside its bindings');
    ELSIF kept AND live.name || ' bindings_kept' <> ALL (step.events) THEN
        PERFORM simulation.fail('P9', 'a file source was edited without an event');
    END IF;
    PERFORM simulation.check_history(
        live, kept AND live.spec::jsonb <> live.old_model::jsonb);
END
$$;
