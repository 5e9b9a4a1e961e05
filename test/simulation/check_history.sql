-- Judging what a spec's history says of a step, and whether the step made editors stale.

CREATE FUNCTION simulation.means_the_same(one simulation.reading, other simulation.reading)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN one.skeleton = other.skeleton AND one.entries @> other.entries AND one.entries <@ other.entries
        AND ARRAY(SELECT (runs, backfill, path) FROM unnest(one.bindings))
            = ARRAY(SELECT (runs, backfill, path) FROM unnest(other.bindings));
END
$$;

CREATE FUNCTION simulation.check_history(c simulation.change, is_redrafted boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text := (c.old).name;
    is_renewed boolean := (c.live).last_pub_id IS DISTINCT FROM (c.old).pub_id;
    newest publication_specs;
    is_same boolean;
BEGIN
    IF NOT c.is_settled OR NOT is_renewed AND (c.live).spec::text = (c.old).model::text THEN
        RETURN;
    END IF;
    SELECT * INTO newest FROM publication_specs WHERE live_spec_id = (c.live).id
    ORDER BY pub_id DESC LIMIT 1;
    IF (newest.pub_id, newest.spec::text) IS DISTINCT FROM ((c.live).last_pub_id, (c.live).spec::text) THEN
        PERFORM simulation.fail('P9', 'the newest history row is not the live model', name);
    ELSIF (c.live).spec_type <> 'materialization' OR (c.old).behind THEN
        RETURN;
    END IF;

    -- A policy that puts a requirement back changes what the spec does.
    is_same := simulation.means_the_same(c.new, (c.old).reading) AND NOT EXISTS (
        SELECT FROM unnest(simulation.minus(((c.old).reading).held, (c.new).held))
        WHERE field <> ALL ((simulation.collection(source)).usable));
    IF is_renewed AND is_same AND NOT is_redrafted
        AND NOT EXISTS (SELECT FROM unnest((c.job).submitted) s WHERE s.name = (c.old).name)
        AND ((c.job).prepared_at IS NOT NULL OR (c.written).loaded_as_touch IS NOT FALSE)
        AND coalesce((c.written).live_pub_id = (c.old).pub_id, true)
        -- A build has overtaken an amendment during a pause, whose row is then not the newest.
        AND NOT EXISTS (SELECT FROM publication_specs WHERE live_spec_id = (c.live).id
                          AND pub_id > (c.old).pub_id AND pub_id < (c.live).last_pub_id
                          AND (c.written).name IS NULL) THEN
        PERFORM simulation.fail('P11', 'editors went stale, though the spec means what it meant', name);
    ELSIF NOT is_renewed AND NOT is_same THEN
        PERFORM simulation.fail('P9', 'a spec means something else, under the same publication', name);
    ELSIF (c.written).name IS NULL AND coalesce(newest.detail, '') NOT LIKE '%flowrules%' THEN
        PERFORM simulation.fail('P9', 'the history does not tell of an amendment', name);
    END IF;

    PERFORM simulation.fail('P9', 'the history says that a kept exclusion was removed', name, e)
    FROM unnest((c.new).entries) e
    WHERE is_renewed AND kind = 'exclude' AND strpos(newest.detail, format(
        'removed dropped exclude projection %s of source collection %s', field, source)) > 0;

    PERFORM simulation.fail('P10', 'a held entry has gone, and the history does not quote it', name, e)
    FROM unnest(((c.old).reading).held) e
    WHERE NOT simulation.has_entry((c.new).entries, source, field, kind)
      -- A commit that overtook an amendment has two rows, and the quote is in the agent's.
      AND NOT EXISTS (SELECT FROM (SELECT detail FROM publication_specs WHERE live_spec_id = (c.live).id
                                   ORDER BY published_at DESC LIMIT 2) h
                      WHERE strpos(h.detail, config) > 0);
END
$$;
