-- The start of the install script: checks of the database and the schema.

\echo Use "CREATE EXTENSION flowrules" to load this file. \quit

-- Names in specs are Unicode, and the C code compares them as UTF-8 bytes.
DO $$
BEGIN
	IF getdatabaseencoding() <> 'UTF8' THEN
		RAISE feature_not_supported USING
			MESSAGE = 'flowrules needs a database whose encoding is UTF8',
			DETAIL = format('This database has encoding %s.', getdatabaseencoding());
	END IF;
END
$$;

COMMENT ON SCHEMA flowrules IS 'Rules for resets and file sources in the control plane of Estuary Flow';

-- CREATE EXTENSION adopts a schema that is already there.  Its owner could swap our tables, and a
-- function left in it could be called in place of one of ours.
DO $$
BEGIN
	IF NOT (SELECT r.rolsuper FROM pg_namespace n JOIN pg_roles r ON r.oid = n.nspowner
			WHERE n.nspname = 'flowrules') THEN
		RAISE insufficient_privilege USING
			MESSAGE = 'schema "flowrules" must be owned by a superuser',
			HINT = 'Drop the schema, and let CREATE EXTENSION make it.';
	END IF;
	IF EXISTS (SELECT FROM pg_depend
			   WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'flowrules'::regnamespace
				 AND classid NOT IN ('pg_extension'::regclass, 'pg_default_acl'::regclass)) THEN
		RAISE duplicate_schema USING
			MESSAGE = 'schema "flowrules" must be empty',
			HINT = 'Move its objects to another schema.';
	END IF;
END
$$;

