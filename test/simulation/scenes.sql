-- Saving and restoring every table that a history changes, so that many histories can go on
-- from one opening. This session fires no triggers: all that counts happens on the stand-in's.

CREATE SCHEMA simulation_blank;
CREATE SCHEMA simulation_opening;

CREATE VIEW simulation.state AS
SELECT c.oid::regclass AS relation, nspname || '_' || relname AS copy,
       (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind = 'r' AND nspname IN ('public', 'internal', 'agent', 'flowrules', 'simulation')
  AND relname !~ 'grants$|^grammar$|connector|^tally$|^failures$';

-- Creates save() and restore() in a schema. Static statements keep their plans.
CREATE PROCEDURE simulation.create_store(store name) LANGUAGE plpgsql AS $$
DECLARE
    t simulation.state;
    save text := '';
    restore text := '';
BEGIN
    FOR t IN TABLE simulation.state LOOP
        EXECUTE format('CREATE UNLOGGED TABLE %I.%I WITH (toast_tuple_target = 8160) AS
                        SELECT %s FROM %s', store, t.copy, t.columns, t.relation);
        save := save || format(
            'DELETE FROM %1$I.%2$I; INSERT INTO %1$I.%2$I SELECT %3$s FROM %4$s;',
            store, t.copy, t.columns, t.relation);
        restore := restore || format(
            'DELETE FROM %4$s; INSERT INTO %4$s (%3$s) OVERRIDING SYSTEM VALUE TABLE %1$I.%2$I;',
            store, t.copy, t.columns, t.relation);
    END LOOP;

    -- A restored row is not a changed one.
    restore := restore || 'UPDATE simulation.seen SET version = l.xmin FROM live_specs l
                           WHERE catalog_name = name;';
    EXECUTE format('CREATE FUNCTION %I.save() RETURNS void LANGUAGE plpgsql AS %L',
                   store, format('BEGIN %s END', save));
    EXECUTE format('CREATE FUNCTION %I.restore() RETURNS void LANGUAGE plpgsql AS %L',
                   store, format('BEGIN %s END', restore));
END
$$;

CREATE PROCEDURE simulation.set_up() LANGUAGE plpgsql AS $$
DECLARE
    relation regclass;
    setting text;
BEGIN
    FOR relation IN SELECT s.relation FROM simulation.state s LOOP
        EXECUTE format('ALTER TABLE %s SET (toast_tuple_target = 8160, autovacuum_enabled = off)',
                       relation);
    END LOOP;
    CALL simulation.create_store('simulation_blank');
    CALL simulation.create_store('simulation_opening');

    FOREACH setting IN ARRAY ARRAY['synchronous_commit = off', 'jit = off',
                                   'plan_cache_mode = force_generic_plan'] LOOP
        EXECUTE 'SET ' || setting;
        PERFORM agent.transact('SET ' || setting);
    END LOOP;
    SET session_replication_role = replica;
END
$$;

-- The stand-in's logs would be most of what an opening has to restore.
CREATE FUNCTION simulation.forget_ended_builds() RETURNS void LANGUAGE sql AS $$
    DELETE FROM agent.committed;
    DELETE FROM agent.builds WHERE step = 'ended';
$$;

-- The tables are tiny, and dead rows would soon be most of the work.
CREATE FUNCTION simulation.vacuum() RETURNS text LANGUAGE sql AS $$
    SELECT agent.dblink_exec('agent', 'VACUUM ' || string_agg(
        format('%s, simulation_opening.%I', relation, copy), ', '))
    FROM simulation.state
$$;
