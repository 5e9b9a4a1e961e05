-- Judging the file source against what its user published. Its root is "bucket/".

-- P5, for the bindings before and after a discover.
CREATE FUNCTION simulation.check_discovered(before text[], after text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    found_anew text[] := after[cardinality(before) + 1:];
    by_hand boolean := EXISTS (SELECT FROM unnest(before) stream WHERE stream NOT LIKE 'bucket/ %');
BEGIN
    IF (simulation.world()).file_sources <> 'enforce' THEN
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

-- A lone binding may be gated or not, by what the discovers have said of it.
CREATE FUNCTION simulation.check_gated(capture text, model json) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    by_hand boolean := cardinality(simulation.streams_of(model)) > 1;
    enforced boolean := (simulation.world()).file_sources = 'enforce';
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
CREATE FUNCTION simulation.check_running_streams(live live_specs, streams text[])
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

CREATE FUNCTION simulation.check_capture(c simulation.change) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := c.live;
    basis json := coalesce((c.written).model, (c.old).model);
    stored text[] := simulation.streams_of(live.spec);
BEGIN
    IF live.catalog_name <> 'acme/files' OR NOT (c.job).discovers IS TRUE THEN
        IF live.spec::text <> basis::text THEN
            PERFORM simulation.fail('P5', 'a capture was edited that no discover had harmed', live.catalog_name);
        END IF;
    ELSIF agent.put(live.spec, '{bindings}', '[]')::text <> agent.put(basis, '{bindings}', '[]')::text THEN
        PERFORM simulation.fail('P6', 'a file source changed outside its bindings');
    ELSE
        PERFORM simulation.check_discovered(simulation.streams_of((c.old).model), stored);
    END IF;

    IF live.catalog_name = 'acme/files' THEN
        PERFORM simulation.check_gated(live.catalog_name, live.spec),
                simulation.check_running_streams(live, stored);
    END IF;
END
$$;
