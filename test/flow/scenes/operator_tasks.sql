-- What each of the two documented roles is for, and which of it the role cannot do.

CREATE TABLE tasks (role text, statement text);
INSERT INTO tasks
SELECT 'flowrules_support', unnest(ARRAY[
    'TABLE flowrules.holds', 'TABLE flowrules.events', 'TABLE flowrules.settings',
    'TABLE flowrules.connectors', 'TABLE flowrules.hand_written', 'SELECT flowrules.status()',
    $$SELECT flowrules.preview_reset('{acme/orders}')$$, 'SELECT flowrules.lost_bindings()',
    $$SELECT flowrules.is_filesource('x')$$])
UNION ALL
SELECT 'flowrules_operator', unnest(ARRAY[
    'SELECT flowrules.attach()', 'SELECT flowrules.detach(force => true)',
    'SELECT flowrules.pause()', 'SELECT flowrules.resume()', 'SELECT flowrules.sweep()',
    $$SELECT flowrules.set_mode('', 'off')$$, $$SELECT flowrules.set_grace('', '1 day')$$,
    $$SELECT flowrules.release('acme/warehouse')$$, $$SELECT flowrules.accept_reset('acme/warehouse')$$,
    $$SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'iban')$$,
    'SELECT flowrules.bypass()', 'CALL flowrules.run_sweep()',
    format('SELECT flowrules.prepare_draft(%L)', story.draft_id()),
    format($$SELECT flowrules.draft_recovery('acme/s3', %L)$$, story.user_id('owner@acme.example')),
    $$SELECT flowrules.dismiss_lost_bindings('acme/s3')$$,
    $$INSERT INTO flowrules.connectors VALUES ('registry.example/source-files')$$,
    $$UPDATE flowrules.connectors SET image_name = image_name || '-v2'$$,
    'DELETE FROM flowrules.connectors',
    $$INSERT INTO flowrules.hand_written VALUES ('registry.example/source-hooks', '$.path')$$,
    $$UPDATE flowrules.hand_written SET image_name = image_name || '-v2'$$,
    'DELETE FROM flowrules.hand_written']);

-- The tasks of one role that fail when another tries them.  A caller of run_sweep() who is told to
-- leave the transaction block has got past the check of rights.
CREATE FUNCTION failures(tasks_of text, tried_by text) RETURNS TABLE (statement text, error text)
LANGUAGE sql AS $$
    SELECT statement, error
    FROM tasks, story.error_of(format('SET LOCAL ROLE %I; %s', tried_by, statement)) error
    WHERE role = tasks_of AND error !~ '^(ok$|25001:)'
$$;

CREATE VIEW grants AS
SELECT grantee::regrole::text AS role, privilege_type || ' ON ' || object AS privilege
FROM (SELECT 'ROUTINE ' || oid::regprocedure, proacl FROM pg_proc
      UNION ALL SELECT oid::regclass::text, relacl FROM pg_class
      UNION ALL SELECT 'SCHEMA ' || nspname, nspacl FROM pg_namespace) objects (object, acl),
     aclexplode(acl)
WHERE grantee::regrole::text IN (SELECT role FROM tasks);

CREATE FUNCTION is_needed(role text, privilege text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    needed boolean;
BEGIN
    EXECUTE format('REVOKE %s FROM %I', privilege, role);
    needed := EXISTS (SELECT FROM failures(role, role));
    EXECUTE format('GRANT %s TO %I', privilege, role);
    RETURN needed;
END
$$;
