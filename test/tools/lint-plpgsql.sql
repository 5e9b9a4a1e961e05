-- Runs plpgsql_check over the PL/pgSQL of the extension, the test host and the stand-in agent.

\set ECHO none
\ir ../flow/stock.sql
\set VERBOSITY default
CREATE EXTENSION flowrules;
CREATE SCHEMA lint;
CREATE EXTENSION plpgsql_check SCHEMA lint;

DO $$
DECLARE
	findings text;
BEGIN
	-- A trigger function is checked against each table that it is attached to.
	WITH functions AS MATERIALIZED (
		SELECT DISTINCT p.oid, coalesce(tgrelid, 0) AS relation, tgoldtable, tgnewtable
		FROM pg_proc AS p
		JOIN pg_language AS l ON l.oid = prolang AND lanname = 'plpgsql'
		LEFT JOIN pg_trigger ON tgfoid = p.oid
		WHERE pronamespace <> 'lint'::regnamespace
			AND (prorettype <> 'trigger'::regtype OR tgrelid IS NOT NULL)
	)
	SELECT string_agg(DISTINCT format('%s%s: %s: %s',
			f.oid::regprocedure, ', line ' || lineno, level, message), E'\n')
	INTO findings
	FROM functions AS f,
		lint.plpgsql_check_function_tb(f.oid::regprocedure, relation::regclass,
			oldtable => tgoldtable, newtable => tgnewtable,
			fatal_errors => false, extra_warnings => true)
	-- It takes every untyped literal for text, and so would object to: object json := '{}'.
	WHERE (message LIKE 'target type is different%' AND detail LIKE 'cast "text" value%') IS NOT TRUE;

	IF findings IS NOT NULL THEN
		RAISE EXCEPTION E'plpgsql_check found:\n%', findings;
	END IF;
END
$$;
