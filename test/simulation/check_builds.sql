-- Judging what a materialization runs with.

CREATE FUNCTION simulation.selections_of(built json)
RETURNS TABLE (resource text, source text, generation text, selected text[], configs json,
               backfill integer)
LANGUAGE sql STABLE AS $$
    SELECT "resourcePath"[1], k.name, k."partitionTemplate" ->> 'name', coalesce(s."values", '{}'),
           s."fieldConfig", coalesce(b.backfill, 0)
    FROM agent.built_bindings(built),
         json_to_record(binding) AS b ("resourcePath" text[], "fieldSelection" json, backfill integer),
         json_to_record(collection) AS k (name text, "partitionTemplate" json),
         json_to_record("fieldSelection") AS s ("values" text[], "fieldConfig" json)
$$;

-- P3. The entry that a built binding goes against, if any.
CREATE FUNCTION simulation.flouted(entries simulation.entry[], of_resource text, selected text[],
                                   configs json, usable text[])
RETURNS simulation.entry LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT e FROM unnest(entries) e
            WHERE resource = of_resource AND CASE kind
                WHEN 'exclude' THEN field = ANY (selected)
                ELSE field = ANY (usable) AND (configs ->> field) IS DISTINCT FROM config END
            ORDER BY kind, field LIMIT 1);
END
$$;

-- Judges a build that has just come to stand, and returns what it has made of each table.
CREATE FUNCTION simulation.check_build(c simulation.change, entries simulation.entry[]) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    task text := (c.old).name;
    w simulation.world := simulation.world();
    s record;
    before jsonb;
    carries_on boolean;
    was_chosen boolean;  -- the table got its columns with no exclusion to mind, and no reset since
    e simulation.entry;
    tables jsonb := '{}';
BEGIN
    IF (c.written).built IS NULL OR c.is_rewound THEN
        PERFORM simulation.fail('P3', 'a task runs with a build that the agent has not just made', task);
    END IF;

    FOR s IN SELECT * FROM simulation.selections_of((c.live).built_spec) LOOP
        before := (c.old).tables -> s.resource;
        carries_on := coalesce((before -> 'backfill')::integer = s.backfill, false);
        was_chosen := (s.resource, s.source, 'n/x', 'exclude', '')::simulation.entry
                      <> ALL (((c.old).reading).entries || (c.old).owed)
            OR coalesce(before @> jsonb_build_object('chose_parent', true, 'generation', s.generation), false);
        e := simulation.flouted(entries, s.resource, s.selected, s.configs,
                                (simulation.collection(s.source)).usable);

        IF w.paused THEN
            IF e.kind = 'exclude' AND NOT EXISTS (SELECT FROM flowrules.events
                                                  WHERE (catalog_name, action) = (task, 'exposed')) THEN
                PERFORM simulation.fail('P9', 'an excluded field ran in a pause, unreported', task, e);
            END IF;
        ELSIF e.kind = 'exclude' THEN
            PERFORM simulation.fail('P3', 'a build selects an excluded field', task, e);
        ELSIF e.kind = 'require' THEN
            PERFORM simulation.fail('P3', 'a build has a field without its entry', task, e);
        ELSIF 'n' = ANY (s.selected) AND NOT coalesce(before -> 'selected' ? 'n' AND was_chosen, false)
            AND (s.resource, s.source, 'n/x', 'exclude', '')::simulation.entry = ANY (entries) THEN
            PERFORM simulation.fail('P3', 'a build selects the parent of an excluded field', task, s.resource);
        ELSIF carries_on AND before ->> 'source' = s.source AND before ->> 'generation' <> s.generation
            AND EXISTS (SELECT FROM unnest(((c.old).reading).bindings) b
                        WHERE (b.resource, b.path, b.source) = (s.resource, s.resource, s.source))
            AND ((c.job).prepared_at = w.clock OR NOT c.is_drafted) THEN
            PERFORM simulation.fail('P3', 'a reset cost no backfill', task, s.resource);
        END IF;
        tables[s.resource] := jsonb_build_object(
            'source', s.source, 'generation', s.generation, 'backfill', s.backfill,
            'chose_parent', was_chosen AND 'n' = ANY (s.selected),
            'selected', s.selected, 'configured', ARRAY(SELECT json_object_keys(s.configs)));
    END LOOP;
    RETURN tables;
END
$$;
