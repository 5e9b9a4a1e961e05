-- The steps of the operator.

CREATE FUNCTION simulation.as_operator(statement text, VARIADIC arguments text[] DEFAULT '{}')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN agent.transact(format(statement, VARIADIC arguments), current_user);
END
$$;

CREATE FUNCTION simulation.set_mode(mode text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.as_operator('SELECT flowrules.set_mode(%L, %L, %L)', 'acme/', mode, 'file_sources');
    UPDATE simulation.world SET file_sources = mode;
END
$$;

-- No time passes, so a grace period is either over at once or never.
CREATE FUNCTION simulation.set_grace(tenant text, hours text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.as_operator('SELECT flowrules.set_grace(%L, %L)', tenant || '/', hours || ' hours');
    UPDATE simulation.world
    SET overdue = array_remove(overdue, tenant) || CASE hours WHEN '0' THEN ARRAY[tenant] END;
END
$$;

CREATE FUNCTION simulation.accept_reset(task text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.seen SET consent = 'given' WHERE name = task;
    IF FOUND THEN
        PERFORM simulation.as_operator('SELECT flowrules.accept_reset(%L)', task);
        PERFORM simulation.check_step('accept');
    END IF;
END
$$;

-- "verb" is pause or resume.
CREATE FUNCTION simulation.switch(verb text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.world SET paused = NOT paused, clock = clock + 1 WHERE paused = (verb = 'resume');
    IF FOUND THEN
        PERFORM simulation.as_operator('SELECT flowrules.%s()', verb);
    END IF;
END
$$;

-- Returns how many events the sweep made.
CREATE FUNCTION simulation.sweep() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    made integer := simulation.as_operator('SELECT count(*) FROM flowrules.sweep()');
BEGIN
    IF (simulation.world()).paused THEN
        PERFORM simulation.check_unchanged();
    ELSE
        PERFORM simulation.check_step('sweep');
    END IF;
    RETURN made;
END
$$;

-- The calls that edit a spec are made only of one that is up to date.
CREATE FUNCTION simulation.may_amend(s simulation.seen) RETURNS boolean LANGUAGE sql
RETURN (s).model IS NOT NULL AND NOT (s).behind AND NOT (simulation.world()).paused;

-- It may take out an entry whose field is missing, but an exclusion or a rename only by name. It must
-- take out those that surely have a hold. An exclusion whose field left without a reset gets that only
-- when its task is next built.
CREATE FUNCTION simulation.release(spec text, of_field text, collection text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    s simulation.seen := simulation.seen(spec);
    takes simulation.entry[] := ARRAY(
        SELECT e FROM unnest((s.reading).entries) e,
                      simulation.collection(coalesce(nullif(source, ''), spec)) k
        WHERE field = coalesce(of_field, CASE kind WHEN 'require' THEN field END)
          AND k.name = coalesce(collection, k.name)
          AND field <> ALL (CASE kind WHEN 'exclude' THEN k.projected ELSE k.usable END));
    on_hold text[] := ARRAY(SELECT h.collection FROM flowrules.holds h
                            WHERE (h.materialization, h.kind, h.field) = (spec, 'exclude', of_field)
                              AND h.closed_at IS NULL);
BEGIN
    IF simulation.may_amend(s) THEN
        PERFORM simulation.as_operator('SELECT flowrules.release(%L, %L, %L)', spec, of_field, collection);
        PERFORM simulation.check_step('release', called_for => spec, takes => takes);
        PERFORM simulation.fail('P10', 'a released entry is still there', spec, e)
        FROM unnest(takes) e
        WHERE e = ANY (((simulation.seen(spec)).reading).entries)
          AND CASE kind WHEN 'require' THEN e = ANY ((s.reading).held)
                        WHEN 'exclude' THEN (simulation.binding_of(s.reading, resource)).runs
                                            AND source = ANY (on_hold)
                        ELSE field <> ALL ((simulation.collection(spec)).projected) END;
    END IF;
END
$$;

-- It refuses a field that exists, or whose parent is a column. The call is left out if a binding
-- requires the field.
CREATE FUNCTION simulation.exclude_field(task text, collection text, of_field text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    s simulation.seen := simulation.seen(task);
    adds simulation.entry[] := ARRAY(
        SELECT (resource, source, of_field, 'exclude', '')::simulation.entry
        FROM unnest((s.reading).bindings) WHERE source = collection);
    exists_now boolean := of_field = ANY ((simulation.collection(collection)).projected);
BEGIN
    IF NOT simulation.may_amend(s) OR adds = '{}' OR EXISTS (
        SELECT FROM unnest((s.reading).entries) WHERE (source, field, kind) = (collection, of_field, 'require')) THEN
        RETURN;
    END IF;
    BEGIN
        PERFORM simulation.as_operator('SELECT flowrules.exclude_field(%L, %L, %L)',
                                       task, collection, of_field);
    EXCEPTION WHEN data_exception OR object_not_in_prerequisite_state OR duplicate_object THEN
        IF NOT exists_now AND NOT (of_field = 'n/x' AND s.tables @? '$.*.selected[*] ? (@ == "n")') THEN
            PERFORM simulation.fail('P10', 'a missing field cannot be excluded', task, of_field, SQLERRM);
        END IF;
        RETURN;
    END;
    IF exists_now THEN
        PERFORM simulation.fail('P10', 'exclude_field() took a field that exists', task, of_field);
    END IF;
    PERFORM simulation.check_step('exclude-field', called_for => task, adds => adds);
END
$$;
