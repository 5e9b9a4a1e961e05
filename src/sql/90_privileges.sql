-- What this script created starts with no privileges, whatever the database's defaults are.
--
-- An older object is left alone.  It has the operator's grants, and after any GRANT or REVOKE here
-- pg_dump would take those for the extension's own, and leave them out.
DO $$
DECLARE
	grantees text := (
		SELECT concat_ws(', ', 'PUBLIC', string_agg(DISTINCT quote_ident(r.rolname), ', '))
		FROM pg_default_acl, aclexplode(defaclacl) acl
		JOIN pg_roles r ON r.oid = acl.grantee AND NOT r.rolsuper);
	created text;
BEGIN
	-- The transaction that runs the script has also written the extension's own row.
	FOR created IN
		SELECT CASE WHEN d.classid = 'pg_proc'::regclass THEN 'ROUTINE ' ELSE 'TABLE ' END ||
			   (pg_identify_object(d.classid, d.objid, 0)).identity
		FROM pg_extension e
		JOIN pg_depend d ON d.refclassid = e.tableoid AND d.refobjid = e.oid AND d.deptype = 'e'
		WHERE e.extname = 'flowrules' AND d.xmin = e.xmin
		  AND d.classid IN ('pg_proc'::regclass, 'pg_class'::regclass)
	LOOP
		EXECUTE format('REVOKE ALL ON %s FROM %s', created, grantees);
	END LOOP;
END
$$;
