\i test/flow/flowrules.sql
-- Every member of the extension, every trigger and every public column has a comment.
CREATE VIEW objects (classid, objid, subid) AS
SELECT classid, objid, 0 FROM pg_depend
WHERE deptype = 'e' AND classid <> 'pg_type'::regclass -- the row types of its tables
  AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'flowrules')
UNION ALL
SELECT tableoid, oid, 0 FROM pg_extension WHERE extname = 'flowrules'
UNION ALL
SELECT tableoid, oid, 0 FROM pg_namespace WHERE nspname = 'flowrules'
UNION ALL
SELECT t.tableoid, t.oid, 0 FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid
WHERE pronamespace = 'flowrules'::regnamespace
UNION ALL
SELECT c.tableoid, c.oid, attnum FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
WHERE relnamespace = 'flowrules'::regnamespace AND relkind IN ('r', 'v') AND relname !~ '^_';

SELECT type, string_agg(identity, ', ') FILTER (WHERE description IS NULL) AS without_comment
FROM objects o
CROSS JOIN pg_identify_object(classid, objid, subid)
LEFT JOIN pg_description d ON (d.classoid, d.objoid, d.objsubid) = (classid, objid, subid)
GROUP BY 1 ORDER BY 1;

-- A name starts with an underscore exactly if its comment says that it is internal.
SELECT identity AS mislabelled
FROM objects o
CROSS JOIN pg_identify_object(classid, objid, subid)
JOIN pg_description d ON (d.classoid, d.objoid, d.objsubid) = (classid, objid, subid)
WHERE type IN ('function', 'table', 'view')
  AND starts_with(identity, 'flowrules._') <> starts_with(description, 'Internal: ');
