-- Privileges, and the first attach.

-- Start from nothing, whatever default privileges the database has.
DO $$
DECLARE
	grantee text;
BEGIN
	FOR grantee IN
		SELECT 'PUBLIC'
		UNION
		SELECT acl.grantee::regrole::text
		FROM pg_default_acl d, aclexplode(d.defaclacl) acl
		WHERE acl.grantee NOT IN (0, d.defaclrole) AND acl.grantee::regrole::text <> quote_ident(current_user)
	LOOP
		EXECUTE format('REVOKE ALL ON SCHEMA flowrules FROM %s', grantee);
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
