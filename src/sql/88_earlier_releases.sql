CREATE OR REPLACE FUNCTION flowrules._convert() RETURNS boolean LANGUAGE sql RETURN flowrules._convert_discovers();
COMMENT ON FUNCTION flowrules._convert IS
	'Internal: converts the rows of an earlier release; says whether there were any';
