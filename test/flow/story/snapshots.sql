-- Comparing the host's rows over time or between runs, and emptying them.

-- Every stored value that matters, byte for byte.
CREATE VIEW story.rows (relation, name, value) AS
SELECT 'live_specs.' || key, catalog_name::text, value
FROM live_specs, LATERAL (VALUES
    ('spec', spec::text), ('built_spec', built_spec::text),
    ('last_pub_id', last_pub_id::text), ('last_build_id', last_build_id::text),
    ('dependency_hash', dependency_hash), ('reads_from', reads_from::text),
    ('writes_to', writes_to::text)) v (key, value)
UNION ALL
SELECT 'live_spec_flows', source || ' > ' || target, flow_type::text FROM story.edges
UNION ALL
SELECT 'publication_specs',
       catalog_name || ' #' || row_number() OVER (PARTITION BY catalog_name ORDER BY pub_id),
       concat_ws(' ', email, p.detail, p.spec)
FROM publication_specs p
JOIN live_specs l ON l.id = p.live_spec_id
JOIN auth.users u ON u.id = p.user_id
UNION ALL
SELECT 'draft_specs', concat(d.detail, ': ', catalog_name),
       concat_ws(' ', spec_type, expect_pub_id, spec)
FROM draft_specs s JOIN drafts d ON d.id = s.draft_id;

CREATE UNLOGGED TABLE story.snapshots (label text, LIKE story.rows);

CREATE FUNCTION story.snapshot(label text DEFAULT 'before') RETURNS text LANGUAGE sql AS $$
    DELETE FROM story.snapshots s WHERE s.label = snapshot.label;
    INSERT INTO story.snapshots SELECT snapshot.label, * FROM story.rows;
    SELECT label;
$$;

-- Ids and hashes differ from one run of a story to the next.
CREATE FUNCTION story.without_ids(value text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(value, '\m([0-9a-f]{16}){1,2}\M|([0-9a-f]{2}:){7}[0-9a-f]{2}', 'ID', 'g');

CREATE FUNCTION story.changes(label text DEFAULT 'before', ignore_ids boolean DEFAULT false)
RETURNS TABLE (relation text, name text, change text) LANGUAGE sql AS $$
    SELECT relation, name, CASE WHEN s.value IS NULL THEN 'added'
                                WHEN r.value IS NULL THEN 'removed' ELSE 'changed' END
    FROM (SELECT * FROM story.snapshots s WHERE s.label = changes.label) s
    FULL JOIN story.rows r USING (relation, name)
    WHERE s.value IS DISTINCT FROM r.value AND NOT (ignore_ids
        AND story.without_ids(s.value) IS NOT DISTINCT FROM story.without_ids(r.value))
    ORDER BY 1, 2
$$;

-- Forgets every spec, draft and job. Users, grants, switches and snapshots stay.
CREATE FUNCTION story.start_over() RETURNS text LANGUAGE sql AS $$
    SELECT agent.transact('DELETE FROM inferred_schemas; DELETE FROM config_updates', 'stats_loader');
    SELECT agent.transact(string_agg('DELETE FROM ' || name, '; '))
    FROM unnest('{live_specs, publication_specs, publications, drafts, internal.tasks,
                  agent.builds, agent.specs, agent.reads, agent.errors, agent.controllers,
                  agent.committed, agent.streams, agent.tables}'::text[]) name;
    SELECT 'empty';
$$;
