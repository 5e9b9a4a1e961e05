-- Judging a draft: Prepare changes where entries are and not what they are, and Undo takes it back.

-- P10. A spec has the entries that it "must", and none but those that it "may".
CREATE FUNCTION simulation.check_entries(spec text, what text, has simulation.entry[],
                                         must simulation.entry[], may simulation.entry[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT has @> must THEN
        PERFORM simulation.fail('P10', what || ' has lost an entry', spec,
                                (simulation.minus(must, has))[1]);
    ELSIF NOT has <@ (must || may) THEN
        PERFORM simulation.fail('P7', what || ' has an entry that nobody asked for', spec,
                                (simulation.minus(has, must || may))[1]);
    END IF;
END
$$;

-- The live held entries of the bindings that a client has sent with no "held" at all.
CREATE FUNCTION simulation.stripped(sent simulation.reading, live simulation.reading)
RETURNS simulation.entry[] LANGUAGE plpgsql AS $$
BEGIN
    IF live.held = '{}' THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(SELECT e FROM unnest(simulation.anywhere(live.held, sent)) e
                 JOIN unnest(sent.bindings) b USING (resource, source) WHERE b.held IS NULL);
END
$$;

-- Of those, the ones whose table is still the one that the live binding has.
CREATE FUNCTION simulation.surely_stripped(sent simulation.reading, live simulation.reading)
RETURNS simulation.entry[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN simulation.fitting(ARRAY(
        SELECT e FROM unnest(simulation.stripped(sent, live)) e
        WHERE e = ANY (live.held) AND (simulation.binding_of(sent, resource)).path = resource), sent);
END
$$;

-- One row that has been prepared: the user's own copy "c", or else a reader that was added.
CREATE FUNCTION simulation.check_prepared_row(d simulation.drafts, drafted draft_specs,
                                              c simulation.copies)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    live simulation.seen := simulation.seen(drafted.catalog_name);
    sent simulation.reading := CASE WHEN c.is_sent THEN simulation.read(c.sent) ELSE live.reading END;
    has simulation.reading := CASE WHEN drafted.spec::text = c.sent::text AND c.is_sent THEN sent
                                   ELSE simulation.read(drafted.spec) END;
    must simulation.entry[] := sent.entries;
    may simulation.entry[] := simulation.anywhere(d.moved || live.mislaid, sent);
    b simulation.binding;
    own simulation.binding;
BEGIN
    -- A task that is renamed is still owed what it was.
    IF live.model IS NULL THEN
        may := may || simulation.anywhere(
            (SELECT mislaid FROM simulation.seen WHERE name = simulation.twin_of(live.name)), sent);
    END IF;
    IF c.is_sent AND c.expect_pub_id IS NOT NULL THEN
        may := may || simulation.stripped(sent, live.reading);
    END IF;
    -- A copy that is stale will not be published.
    IF c.is_sent AND c.expect_pub_id = live.pub_id THEN
        must := must || CASE WHEN c.dropped = '{}' THEN ARRAY(
                                 SELECT e FROM unnest(simulation.surely_stripped(sent, live.reading)) e
                                 WHERE NOT simulation.has_entry(d.moved, source, field, kind))
                             ELSE simulation.fitting(c.dropped, sent) END;
    END IF;
    PERFORM simulation.check_entries(live.name, 'a prepared draft', has.entries, must, may);
    IF has.skeleton <> sent.skeleton THEN
        PERFORM simulation.fail('P6', 'a draft was changed outside its entries', live.name);
    END IF;

    FOREACH b IN ARRAY has.bindings LOOP
        own := simulation.binding_of(sent, b.resource);
        IF b.runs <> own.runs OR b.backfill < own.backfill THEN
            PERFORM simulation.fail('P7', 'a drafted binding is not as its user set it', live.name);
        ELSIF b.backfill > own.backfill AND b.backfill > (
            SELECT greatest(max(backfill), (live.tables -> b.resource -> 'backfill')::integer, 0)
                   + (live.consent IS NOT NULL AND b.policy = 'abort')::integer
            FROM unnest((live.reading).bindings) WHERE resource IN (b.resource, own.path)) THEN
            PERFORM simulation.fail('P4', 'a draft was given a backfill without consent', live.name);
        END IF;
    END LOOP;

    IF NOT (has.held @> sent.held AND has.held <@ sent.held AND has.entries <@ sent.entries) THEN
        UPDATE simulation.drafts
        SET moved = moved || simulation.minus(has.held, sent.held) || simulation.minus(sent.held, has.held)
                          || simulation.minus(has.entries, sent.entries)
        WHERE draft = d.draft;
    END IF;
END
$$;

CREATE FUNCTION simulation.check_prepared(label text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    FOR r IN SELECT d, s, c, c.is_sent
             FROM simulation.drafts d JOIN draft_specs s ON draft_id = d.id
             LEFT JOIN simulation.copies c ON (c.draft, c.name) = (label, catalog_name)
             WHERE d.draft = label ORDER BY catalog_name
    LOOP
        IF r.is_sent IS NOT TRUE AND ((r.s).catalog_name ^@ 'beta/') <> (label = 'theirs') THEN
            PERFORM simulation.fail('P7', 'a draft was given another tenant''s spec', label);
        END IF;
        PERFORM simulation.check_prepared_row(r.d, r.s, r.c);
    END LOOP;
END
$$;

-- P8. Once no publication of a draft is left, it is as its user wrote it.
CREATE FUNCTION simulation.check_undone(label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.drafts SET is_undone = false WHERE draft = label AND (simulation.world()).paused;
    IF simulation.is_queued(label)
        OR NOT EXISTS (SELECT FROM simulation.drafts WHERE draft = label AND is_undone) THEN
        RETURN;
    END IF;
    PERFORM simulation.fail('P8', 'a draft is not as its user wrote it', label, name)
    FROM (SELECT catalog_name::text AS name, spec, true AS is_there FROM draft_specs
          WHERE draft_id = simulation.draft_id(label)) s
    FULL JOIN (SELECT * FROM simulation.copies WHERE draft = label AND is_sent) c USING (name)
    WHERE (spec::text, is_there) IS DISTINCT FROM (sent::text, is_sent);
END
$$;
