-- Judging drafts, and publications that did not go through.

-- P7 always, and P8 once no publication uses the draft. A spec that was rewritten meanwhile may
-- have got entries back from its earlier version. If it was rewritten with the very bytes of the
-- copy that had been added, it goes with that copy, and the live spec stands for it. It may lack an
-- entry that was lifted when its user read it, since the next publication puts that back.
CREATE FUNCTION simulation.check_draft(label text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    FOR r IN
        SELECT name, sent, own, hidden,
               CASE WHEN drafted THEN spec
                    WHEN simulation.skeleton(sent::text) = simulation.skeleton(original::text)
                    THEN original END AS spec,
               (SELECT rewritten FROM simulation.drafts WHERE draft = label) AS was_rewritten
        FROM (SELECT name, sent, original, own, hidden FROM simulation.copies
              WHERE draft = label AND is_sent) c
        FULL JOIN (SELECT catalog_name::text AS name, spec, true AS drafted
                   FROM simulation.drafts d JOIN draft_specs ON draft_id = d.id
                   WHERE draft = label) s USING (name)
        WHERE sent::text IS DISTINCT FROM spec::text OR drafted IS NULL
    LOOP
        IF story.owner_of(r.name) <> simulation.owner_of(label) THEN
            PERFORM simulation.fail('P7', 'a draft has a spec of another tenant', label, r.name);
        ELSIF NOT simulation.is_queued(label) AND simulation.extension_is('watching') AND NOT (
            r.was_rewritten AND r.spec IS NOT NULL AND NOT EXISTS (
            SELECT * FROM simulation.entries_of(r.sent)
            INTERSECT SELECT * FROM simulation.entries_of(coalesce(r.own, r.sent))
            EXCEPT SELECT * FROM simulation.entries_of(r.spec)
            EXCEPT SELECT resource, field, kind, config FROM unnest(r.hidden))) THEN
            PERFORM simulation.fail('P8', 'a draft is not as its user left it', label, r.name);
        END IF;
    END LOOP;
END
$$;

-- May this entry of a task, as submitted or else as published, refuse a publication? It may
-- if it is new, if it is a blocker, or if neither a reset nor a hold covers it.
CREATE FUNCTION simulation.may_refuse(copies simulation.copies[], of_task text, source text,
                                      of_field text, of_kind text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    enforced boolean := (simulation.tenant_of(of_task)).resets = 'enforce';
    collection_model json := (SELECT sent FROM unnest(copies) WHERE name = source);
    is_reset boolean := collection_model ->> 'reset' IS NOT DISTINCT FROM 'true';
    model json := coalesce((SELECT sent FROM unnest(copies) WHERE name = of_task),
                           story.live(of_task));
BEGIN
    RETURN EXISTS (
        SELECT FROM simulation.bindings_of(model) m
        JOIN simulation.entries_of(model) e USING (resource)
        JOIN simulation.collections k ON k.name = m.collection
        LEFT JOIN simulation.bindings b
            ON (b.task, b.resource, b.collection) = (of_task, m.resource, source)
        LEFT JOIN simulation.wishes w
            ON (w.task, w.resource, w.field, w.kind) = (b.task, b.resource, of_field, of_kind)
        WHERE (m.collection, e.field, e.kind) = (source, of_field, of_kind) AND CASE
            WHEN w.doubtful THEN true
            -- A renamed task inherits an entry that policy abort has put back to fail its builds.
            WHEN w.kind IS NULL AND m.policy = 'abort' AND of_kind = 'require' AND EXISTS (
                SELECT FROM simulation.wishes x JOIN unnest(copies) c ON c.name = x.task AND c.sent IS NULL
                WHERE (x.resource, x.field) = (m.resource, of_field) AND x.was_held AND NOT x.away) THEN true
            WHEN w.kind IS NULL THEN NOT enforced OR NOT (
                of_kind = 'exclude' AND is_reset AND of_field = ANY (k.projected) OR EXISTS (
                    SELECT FROM simulation.wishes x JOIN simulation.bindings USING (task, resource)
                    WHERE (collection, x.field, x.kind) = (source, of_field, of_kind)
                      AND CASE of_kind WHEN 'require' THEN away ELSE sheltered END AND NOT doubtful
                      AND story.owner_of(task) = story.owner_of(of_task)))
            WHEN of_kind = 'exclude' THEN NOT (w.sheltered OR enforced AND (is_reset OR w.liftable AND NOT k.unseen))
            WHEN w.away THEN false
            WHEN of_field = 'r' AND simulation.alias_in(collection_model) IS NULL THEN true
            ELSE NOT (is_reset AND enforced) OR of_field = ANY (k.declared)
                 AND of_field <> ALL (simulation.declared_in(collection_model)) END);
END
$$;

-- P10: a model is refused for lacking an entry only if it may be a copy from that entry's hold,
-- and then with the entry's text. The opposite entry takes its place, unless that came after the
-- agent had loaded the draft. Returns whether the message is such a refusal.
CREATE FUNCTION simulation.check_doubt(copies simulation.copies[], message text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    of_task text := substring(message, 'of materialization (\S+) lacks .* expectPubId');
BEGIN
    IF of_task IS NULL THEN
        RETURN false;
    END IF;
    PERFORM simulation.count('reached', 'refused: the copy may date from a hold');
    IF NOT EXISTS (
        SELECT FROM unnest(copies) c JOIN simulation.wishes w ON task = name
        WHERE name = of_task AND expect_pub_id IS NULL AND simulation.has_path(sent, resource)
          AND NOT away AND in_doubt IS NOT FALSE
          AND (resource, field) NOT IN (
              SELECT e.resource, e.field FROM simulation.entries_of(sent) e
              WHERE e.kind = w.kind OR (SELECT count(*) FROM unnest(copies) WHERE name = of_task) = 1)
          AND strpos(message, format('"%s"', field)) > 0
          AND strpos(message, coalesce(config, '')) > 0) THEN
        PERFORM simulation.fail('P10', 'a refusal does not quote an entry that is in doubt', message);
    END IF;
    RETURN true;
END
$$;

-- P1, for a refused insert. A rewritten spec may have got an entry back that is new by now.
CREATE FUNCTION simulation.check_refusal(label text, message text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    copies simulation.copies[] := ARRAY(SELECT c FROM simulation.copies c WHERE draft = label);
    part text[] := regexp_match(
        message, '^required projection (\S+) .* resets ([\w/]+), .* materialization ([\w/]+) ');
BEGIN
    PERFORM simulation.count('build', 'user: refused at once');
    IF simulation.check_doubt(copies, message) OR simulation.extension_is('behind') THEN
        RETURN;
    ELSIF part IS NULL OR NOT simulation.may_refuse(copies, part[3], part[2], part[1], 'require')
       AND NOT EXISTS (SELECT FROM simulation.drafts, unnest(lifted) l
                       WHERE draft = label AND rewritten AND (task, field) = (part[3], part[1])) THEN
        PERFORM simulation.fail('P1', 'an insert was refused without a new entry', message);
    END IF;
END
$$;

-- Every error must be one that the promises allow. A publication that met with a race may
-- have to be submitted again.
CREATE FUNCTION simulation.check_errors(j simulation.jobs, status text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    e record;
    word text[];
BEGIN
    FOR e IN SELECT detail, substr(scope, length('flow://materialization/') + 1) AS task
             FROM agent.errors WHERE build = j.build ORDER BY position LOOP
        word := string_to_array(e.detail, ' ');
        IF e.detail LIKE 'parsing %' THEN
            PERFORM simulation.fail('P6', 'the agent cannot parse a model', e.detail);
        ELSIF e.detail LIKE '% is back in collection % Publish again%' THEN
            PERFORM simulation.count('reached', 'a commit was refused: publish again');
            IF NOT j.raced THEN
                PERFORM simulation.fail('P8', 'a commit was refused without a race', e.detail);
            END IF;
        ELSIF simulation.check_doubt(j.submitted || j.rewrites, e.detail) THEN
            IF NOT j.raced THEN
                PERFORM simulation.fail('P8', 'a commit was refused without a race', e.detail);
            END IF;
        ELSIF e.detail LIKE '% is not at the expected publication' THEN
            IF NOT j.raced AND word[1] NOT IN (
                SELECT name FROM unnest(j.submitted) c JOIN simulation.seen USING (name)
                WHERE spec_type <> 'materialization' OR expect_pub_id < edited
                   OR expect_pub_id > pub_id OR sent IS NULL) THEN
                PERFORM simulation.fail('P11', 'only returns have made a draft stale', e.detail);
            END IF;
        ELSIF e.detail LIKE 'required projection % did not require it before' THEN
            PERFORM simulation.count('reached', 'a commit was refused: new requirement');
            IF NOT j.raced AND NOT simulation.may_refuse(
                j.submitted, substring(e.detail, 'materialization (\S+)'),
                rtrim(word[9], ','), word[3], 'require') THEN
                PERFORM simulation.fail('P1', 'a commit was refused without a new entry', e.detail);
            END IF;
        ELSIF e.detail LIKE '% was reset, and onIncompatibleSchemaChange is abort' THEN
            IF NOT j.raced AND (simulation.tenant_of(e.task)).resets = 'enforce'
               AND (SELECT consented FROM simulation.seen WHERE name = e.task) AND EXISTS (
                SELECT FROM unnest(j.submitted) WHERE name = word[2] AND sent ->> 'reset' = 'true'
                   AND simulation.key_of(sent) = simulation.key_of(story.live(name))) THEN
                PERFORM simulation.fail('P1', 'a reset that was accepted is refused', e.detail);
            END IF;
        ELSIF status = 'publishFailed' THEN
            PERFORM simulation.fail('error', 'a commit failed', e.detail);
        ELSIF word[1] IN ('required', 'excluded') AND NOT (j.raced OR j.rewritten)
              AND cardinality(j.submitted) > 0
              AND NOT simulation.may_refuse(
                  j.submitted, e.task, word[CASE word[2] WHEN 'field' THEN 6 ELSE 9 END], word[3],
                  left(word[1], -1)) THEN
            PERFORM simulation.fail('P1', 'a pre-existing entry blocked a publication', e.detail);
        END IF;
    END LOOP;
END
$$;
