-- Privileges, and the first attach.

-- Start from nothing, whatever default privileges the database has, or an adopted schema had.
DO $$
DECLARE
	grantee text;
BEGIN
	FOR grantee IN
		SELECT 'PUBLIC'
		UNION
		SELECT quote_ident(r.rolname)
		FROM (SELECT defaclacl FROM pg_default_acl
			  UNION ALL
			  SELECT nspacl FROM pg_namespace WHERE nspname = 'flowrules') lists (list)
		CROSS JOIN aclexplode(list) acl
		JOIN pg_roles r ON r.oid = acl.grantee AND NOT r.rolsuper
	LOOP
		EXECUTE format('REVOKE ALL ON SCHEMA flowrules FROM %s CASCADE', grantee);
		EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA flowrules FROM %s', grantee);
		EXECUTE format('REVOKE ALL ON ALL SEQUENCES IN SCHEMA flowrules FROM %s', grantee);
		EXECUTE format('REVOKE ALL ON ALL FUNCTIONS IN SCHEMA flowrules FROM %s', grantee);
	END LOOP;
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
		PERFORM flowrules._add_triggers();
	END IF;
END
$$;
