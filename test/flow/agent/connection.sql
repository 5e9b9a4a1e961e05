-- A second connection to this database. PL/pgSQL cannot catch an error that
-- COMMIT raises, but a client can, so every transaction is run from outside.

-- Connects as the cluster's first superuser, whom peer authentication admits.
CREATE FUNCTION agent.connect() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM agent.dblink_connect('agent', format(
        'host=%L port=%s dbname=%L user=%L application_name=agent options=%L',
        coalesce(nullif(split_part(current_setting('unix_socket_directories'), ',', 1), ''),
                 'localhost'),
        current_setting('port'), current_database(), pg_get_userbyid(10),
        -- The server cannot see a deadlock between the caller and this connection.
        '-c lock_timeout=60s'));
END
$$;

-- Runs statements as one transaction, and returns the last one's only value.
CREATE FUNCTION agent.transact(statements text, as_role name DEFAULT 'flow_owner',
                               isolation text DEFAULT 'READ COMMITTED')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF array_position(agent.dblink_get_connections(), 'agent') IS NULL THEN
        PERFORM agent.connect();
    END IF;
    RETURN (SELECT result FROM agent.dblink('agent', format(
        'SET TRANSACTION ISOLATION LEVEL %s; SET LOCAL ROLE %I; %s',
        isolation, as_role, statements)) AS remote (result text));
END
$$;

-- Calls one of the agent's functions in a transaction of its own.
CREATE FUNCTION agent.call(function name, argument anyelement,
                           isolation text DEFAULT 'READ COMMITTED')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN agent.transact(format('SELECT agent.%I(%L)', function, argument),
                          isolation => isolation);
END
$$;
