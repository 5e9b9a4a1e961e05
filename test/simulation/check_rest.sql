-- Leaving a history alone, and judging where it comes to rest.

-- What runs is the model, built against the collections as they are.
CREATE FUNCTION simulation.check_caught_up(s simulation.seen, built json) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.fail('rest', 'what runs is not the model', s.name, resource)
    FROM (SELECT * FROM unnest((s.reading).bindings) JOIN simulation.collections ON name = source
          WHERE runs) b
    FULL JOIN simulation.selections_of(built) r USING (resource)
    WHERE (b.generation, b.backfill) IS DISTINCT FROM (r.generation, r.backfill)
       OR (simulation.flouted((s.reading).entries, resource, selected, configs, usable)).kind IS NOT NULL
       OR EXISTS (SELECT FROM unnest('{a,b}'::text[]) f WHERE f = ANY (usable) AND f <> ALL (selected)
                  AND (resource, b.source, f, 'exclude', '')::simulation.entry <> ALL ((s.reading).entries));
END
$$;

-- Each held requirement has an open hold. Each open hold has an entry, whose field is missing
-- unless its task cannot be built.
CREATE FUNCTION simulation.check_holds() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.fail('P9', 'the holds are not those of the live specs', name, resource, field, state)
    FROM (SELECT name, e.*, e = ANY ((reading).held) AS is_held
          FROM simulation.seen, unnest((reading).entries) e WHERE kind <> 'projection') e
    FULL JOIN (SELECT materialization::text AS name, collection::text AS source, field, kind::text, state::text
               FROM flowrules.holds WHERE closed_at IS NULL AND materialization IS NOT NULL
                 AND field <> 'n') h  -- a parent, which a model's reading leaves out
        USING (name, source, field, kind)
    WHERE CASE WHEN state IS NULL THEN is_held
               WHEN resource IS NULL THEN true
               WHEN name IN (SELECT f.name FROM story.failing f) THEN false
               ELSE state IN ('returning', 'disabling') OR field = ANY ((simulation.collection(source)).usable) END;
END
$$;

-- The controllers, the agent and the scheduled sweep go on until none has anything to do.
CREATE FUNCTION simulation.rest() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t record;
BEGIN
    PERFORM simulation.switch('resume');
    -- Catching up, a policy and three wakings each take a sweep.
    FOR round IN 1 .. 8 LOOP
        IF round = 8 THEN
            PERFORM simulation.fail('rest', 'the sweeps never come to rest');
        END IF;
        PERFORM simulation.finish_all();
        EXIT WHEN simulation.sweep() = 0 AND simulation.busy() = '{}';
    END LOOP;
    IF EXISTS (SELECT FROM internal.tasks WHERE wake_at > clock_timestamp()) THEN
        PERFORM agent.transact('UPDATE internal.tasks SET wake_at = now() WHERE wake_at > now()');
        PERFORM simulation.finish_all();
    END IF;

    FOR t IN SELECT s, built_spec, error
             FROM simulation.seen s JOIN live_specs ON catalog_name = name
             JOIN controller_jobs ON live_spec_id = id
             WHERE spec_type = 'materialization' OR error <> 'auto-discover is backing off' ORDER BY name
    LOOP
        IF t.error IS NULL THEN
            PERFORM simulation.check_caught_up(t.s, t.built_spec);
        ELSE
            PERFORM simulation.count('reached', 'at rest: a task fails, as in stock Flow');
            PERFORM simulation.check_error(NULL, NULL, (t.s).name, line)
            FROM string_to_table(t.error, E'\n') line;
        END IF;
    END LOOP;
    PERFORM simulation.check_holds();
END
$$;
