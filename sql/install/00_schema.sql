-- The install script is the files of sql/install, joined in the order of their names.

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

