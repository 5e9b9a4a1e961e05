-- The end of the install script: the first privileges, and the first attach.

-- Start from nothing, whatever the defaults gave the schema, or an adopted schema had.
DO $$
DECLARE
	grantees text := (
		SELECT concat_ws(', ', 'PUBLIC', string_agg(DISTINCT quote_ident(r.rolname), ', '))
		FROM pg_namespace n, aclexplode(n.nspacl) acl
		JOIN pg_roles r ON r.oid = acl.grantee AND NOT r.rolsuper
		WHERE n.nspname = 'flowrules');
BEGIN
	EXECUTE format('REVOKE ALL ON SCHEMA flowrules FROM %s CASCADE', grantees);
END
$$;

-- These two read nothing but their arguments.
GRANT EXECUTE ON FUNCTION flowrules.fields, flowrules.keep_bindings TO PUBLIC;

-- This logs no event, whose id would collide with those that a restore is about to load.
DO $$
BEGIN
	IF EXISTS (SELECT FROM flowrules._host_columns WHERE to_regclass(host_table) IS NULL) THEN
		-- CREATE EXTENSION hides anything below a warning.
		RAISE WARNING USING
			MESSAGE = 'flowrules is not attached, because Flow''s tables are not all there yet',
			HINT = 'Call flowrules.attach() once they are. A restore brings the triggers back itself.';
	ELSE
		PERFORM flowrules._attach();
	END IF;
END
$$;
