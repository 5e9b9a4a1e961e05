-- Who is calling, for the extension flowrules_api.

CREATE OR REPLACE FUNCTION flowrules._auth_uid()
RETURNS uuid
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_auth_uid_0_3';
COMMENT ON FUNCTION flowrules._auth_uid IS 'Internal: auth.uid(), run as the owner of live_specs';

CREATE OR REPLACE FUNCTION flowrules._editable_prefixes(user_id uuid)
RETURNS text[]
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_editable_prefixes_0_3';
COMMENT ON FUNCTION flowrules._editable_prefixes IS 'Internal: the prefixes that a user may publish';
