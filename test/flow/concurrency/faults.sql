\set shown_first :ECHO \set ECHO none
-- The scenes of the races, with triggers that can make any write of a rule go wrong.
\ir load.sql

CREATE TABLE race.faults (
    relation regclass NOT NULL,
    fault text NOT NULL CHECK (fault IN ('error', '40001', 'cancel', 'hang')),
    row_like text NOT NULL
);

-- The agent and the user write outside any trigger, and are left alone.
CREATE FUNCTION race.go_wrong() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    CASE (SELECT fault FROM race.faults
          WHERE relation = TG_RELID AND concat(OLD, NEW) LIKE row_like
            AND (pg_trigger_depth() > 1 OR current_query() LIKE '%flowrules.sweep()%'))
        WHEN 'error' THEN RAISE disk_full USING MESSAGE = format('no room in %s', TG_TABLE_NAME);
        WHEN '40001' THEN RAISE serialization_failure;
        WHEN 'cancel' THEN PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(60);
        WHEN 'hang' THEN PERFORM pg_sleep(600);
        ELSE NULL;
    END CASE;
    RETURN NULL;
END
$$;

SELECT format('CREATE TRIGGER go_wrong AFTER INSERT OR UPDATE OR DELETE ON %s
               FOR EACH ROW EXECUTE FUNCTION race.go_wrong()', oid::regclass)
FROM pg_class WHERE relkind = 'r'
  AND relnamespace::regnamespace::text IN ('public', 'internal', 'flowrules') \gexec

CREATE PROCEDURE race.inject(relation regclass, fault text, row_like text DEFAULT '%')
LANGUAGE sql AS $$
    SELECT agent.transact(format('INSERT INTO race.faults VALUES (%L, %L, %L)',
                                 relation, fault, row_like), current_user);
$$;

CREATE PROCEDURE race.mend() LANGUAGE sql AS $$
    SELECT agent.transact('DELETE FROM race.faults', current_user);
$$;

-- All that the rules write, but for the log.
CREATE VIEW race.stored (relation, value) AS
SELECT split_part(relation, '.', 1), concat(relation, name, value) FROM story.rows
UNION ALL SELECT 'holds', h::text FROM flowrules._holds h
UNION ALL SELECT 'lifts', l::text FROM flowrules._lifts l
UNION ALL SELECT 'lifts', e::text FROM flowrules._draft_edits e
UNION ALL SELECT 'lifts', s::text FROM flowrules._submissions s
UNION ALL SELECT 'resets', r::text FROM flowrules._resets r;

-- Runs an action.  Says what its client saw, what it changed, and which failures it logged.
CREATE FUNCTION race.observe(action text, OUT client_saw text, OUT changed text, OUT logged text)
LANGUAGE plpgsql AS $$
DECLARE
    before race.stored[] := ARRAY(SELECT s FROM race.stored s);
    last_event bigint := (SELECT coalesce(max(id), 0) FROM flowrules.events);
BEGIN
    BEGIN
        EXECUTE action;
        client_saw := 'no error';
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        client_saw := SQLSTATE;
    END;
    SELECT string_agg(DISTINCT relation, ', ' ORDER BY relation) INTO changed
    FROM (SELECT * FROM unnest(before)) b FULL JOIN race.stored s USING (relation, value)
    WHERE b.value IS NULL OR s.value IS NULL;
    SELECT string_agg(e.detail, ' ' ORDER BY id) INTO logged
    FROM flowrules.events e WHERE id > last_event AND e.action = 'failed';
END
$$;

-- Repeats an action for each fault in each table.  "beforehand" runs unharmed before each try.
CREATE FUNCTION race.try_faults(relations regclass[], action text, beforehand text DEFAULT 'SELECT',
                                faults text[] DEFAULT '{error, 40001, cancel}',
                                row_like text DEFAULT '%')
RETURNS TABLE (fault text, relation regclass, client_saw text, changed text, logged text)
LANGUAGE plpgsql AS $$
BEGIN
    FOREACH fault IN ARRAY faults LOOP
        FOREACH relation IN ARRAY relations LOOP
            EXECUTE beforehand;
            CALL race.inject(relation, fault, row_like);
            SELECT * INTO client_saw, changed, logged FROM race.observe(action);
            CALL race.mend();
            RETURN NEXT;
        END LOOP;
    END LOOP;
END
$$;

-- One try at a staged commit, without the agent's repeats.
CREATE PROCEDURE race.commit_once(label text) LANGUAGE sql AS $$
    SELECT agent.call('write', race.build(label), 'REPEATABLE READ');
$$;
\set ECHO :shown_first
