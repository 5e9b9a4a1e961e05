-- Prints what pg_dump does not say of the extension, and then dissolves it, so that pg_dump
-- writes its objects out like any others.

SELECT oid AS extension FROM pg_extension WHERE extname = 'flowrules' \gset

SELECT 'version', extversion FROM pg_extension WHERE oid = :extension;

CREATE TEMPORARY VIEW members AS
SELECT classid, objid FROM pg_depend
WHERE refclassid = 'pg_extension'::regclass AND refobjid = :extension AND deptype = 'e';

SELECT 'member', pg_describe_object(classid, objid, 0) FROM members ORDER BY 2;

CREATE TEMPORARY VIEW dumped AS
SELECT relation::regclass, condition
FROM pg_extension, unnest(extconfig, extcondition) AS d (relation, condition)
WHERE oid = :extension;

SELECT 'dumped', relation::text, condition FROM dumped ORDER BY 2;

-- Rows that a dump leaves out are the install script's, and an update must bring them along.
SELECT format('SELECT %L, t::text FROM (TABLE %s %s) AS t ORDER BY 2', c.oid::regclass, c.oid::regclass,
		CASE WHEN relation IS NOT NULL THEN format('EXCEPT ALL SELECT * FROM %s %s', relation, condition) END)
FROM members
JOIN pg_class AS c ON classid = 'pg_class'::regclass AND c.oid = objid AND relkind = 'r'
LEFT JOIN dumped ON relation = c.oid
WHERE condition IS DISTINCT FROM ''
ORDER BY 1 \gexec

DELETE FROM pg_init_privs WHERE (classoid, objoid) IN (TABLE members);
DELETE FROM pg_depend WHERE deptype = 'e' AND (classid, objid) IN (TABLE members);
