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

-- Some entries of a live model, in the bindings that a sent one has made of theirs. A binding
-- keeps its path, whatever its table is called now, unless two have the same.
CREATE FUNCTION simulation.followed(entries simulation.entry[], live simulation.reading,
                                    sent simulation.reading)
RETURNS simulation.entry[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN simulation.fitting(ARRAY(
        SELECT (b.resource, b.source, field, kind, config)::simulation.entry
        FROM unnest(entries) e JOIN unnest(live.bindings) was USING (resource, source)
        JOIN unnest(sent.bindings) b USING (source, path)
        WHERE (SELECT count(*) = 2 FROM unnest(live.bindings || sent.bindings) x
               WHERE (x.source, x.path) = (b.source, b.path))), sent);
END
$$;

-- The same for the bindings that have kept their path, and read another collection now.
CREATE FUNCTION simulation.repointed(entries simulation.entry[], live simulation.reading,
                                     sent simulation.reading)
RETURNS simulation.entry[] LANGUAGE sql
RETURN ARRAY(SELECT (b.resource, b.source, field, kind, config)::simulation.entry
             FROM unnest(entries) e JOIN unnest((live).bindings) was USING (resource, source)
             JOIN unnest((sent).bindings) b ON b.path = was.path AND b.source <> was.source);

-- What a user's model has lost by accident, and must be given: the "held" that a client has
-- stripped, and what a pause owes. "tasks" are those of its draft, as they are live.
CREATE FUNCTION simulation.lost_by_accident(sent simulation.reading, is_checked boolean,
                                            live simulation.seen, tasks simulation.seen[])
RETURNS simulation.entry[] LANGUAGE plpgsql AS $$
DECLARE
    lost simulation.entry[] := '{}';
    other simulation.seen;
BEGIN
    IF is_checked AND (live.reading).held <> '{}' THEN
        lost := ARRAY(SELECT e FROM unnest(simulation.followed((live.reading).held, live.reading, sent)) e
                      WHERE (simulation.binding_of(sent, resource)).held IS NULL);
    END IF;
    IF live.owed <> '{}' THEN
        lost := lost || simulation.followed(live.owed, live.reading, sent);
    END IF;

    -- A binding that is new to its task may have come from another.
    FOREACH other IN ARRAY tasks LOOP
        CONTINUE WHEN other.owed = '{}';
        lost := lost || ARRAY(
            SELECT e FROM unnest(simulation.followed(other.owed, other.reading, sent)) e
            JOIN unnest(sent.bindings) b USING (resource, source)
            WHERE NOT EXISTS (SELECT FROM unnest((live.reading).bindings) x
                              WHERE (x.source, x.path) = (b.source, b.path)));
    END LOOP;

    -- Or it has been pointed at another collection.
    IF live.owed <> '{}' THEN
        lost := lost || simulation.fitting(ARRAY(
            SELECT e FROM unnest(simulation.repointed(live.owed, live.reading, sent)) e
            JOIN unnest(sent.bindings) b USING (resource, source)
            WHERE NOT EXISTS (
                SELECT FROM unnest(tasks) t, unnest((t.reading).bindings) x
                WHERE (x.source, x.path) = (b.source, b.path))), sent);
    END IF;
    RETURN lost;
END
$$;

CREATE FUNCTION simulation.mislaid_by(tasks simulation.seen[]) RETURNS simulation.entry[]
LANGUAGE sql RETURN ARRAY(SELECT unnest(mislaid) FROM unnest(tasks));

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
    tasks simulation.seen[] := ARRAY(SELECT s FROM simulation.seen s JOIN draft_specs ON catalog_name = name
                                     WHERE draft_id = d.id AND behind);
    may simulation.entry[] := simulation.anywhere(d.moved || simulation.mislaid_by(tasks), sent)
        || simulation.repointed(live.mislaid, live.reading, sent);
    b simulation.binding;
    own simulation.binding;
BEGIN
    IF c.is_sent AND c.expect_pub_id IS NOT NULL THEN
        may := may || simulation.stripped(sent, live.reading);
    END IF;
    -- A copy that is stale will not be published.
    IF c.is_sent AND c.expect_pub_id = live.pub_id THEN
        must := must || simulation.fitting(c.dropped, sent);
    END IF;
    -- What Prepare has moved in this draft before comes back with the settings that it had then.
    must := must || ARRAY(
        SELECT e FROM unnest(simulation.lost_by_accident(
            sent, c.is_sent AND c.expect_pub_id = live.pub_id AND c.dropped = '{}', live, tasks)) e
        WHERE NOT EXISTS (SELECT FROM unnest(d.moved) m WHERE (m.source, m.field) = (e.source, e.field)));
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
        IF r.is_sent IS NOT TRUE THEN
            UPDATE simulation.drafts SET added = added || (r.s).spec::text WHERE draft = label;
        END IF;
    END LOOP;
    UPDATE simulation.copies SET was_prepared = true WHERE draft = label AND is_sent;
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
    WHERE (spec::text, is_there) IS DISTINCT FROM (sent::text, is_sent)
      AND (is_there OR NOT EXISTS (SELECT FROM simulation.drafts WHERE draft = label AND sent::text = ANY (added)));
END
$$;
