-- The field predictor.

CREATE OR REPLACE FUNCTION flowrules.fields(collection json, after_reset boolean DEFAULT false)
RETURNS SETOF text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 100
AS 'MODULE_PATHNAME', 'flowrules_fields_0_3';

COMMENT ON FUNCTION flowrules.fields(json, boolean) IS
	'The field names that Flow gives a collection model, as it stands or after a reset, in byte order';
