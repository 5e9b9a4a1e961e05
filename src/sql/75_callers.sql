-- What functions in SQL need to know of the host.  They run with the rights of the extension's
-- owner, so they read none of its tables themselves: even a cast could run the host's code.

CREATE OR REPLACE FUNCTION flowrules._auth_uid()
RETURNS uuid
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_auth_uid_0_3';
COMMENT ON FUNCTION flowrules._auth_uid IS 'Internal: auth.uid(), run as the owner of live_specs';

CREATE OR REPLACE FUNCTION flowrules._editable_prefixes(user_id uuid)
RETURNS text[]
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_editable_prefixes_0_3';
COMMENT ON FUNCTION flowrules._editable_prefixes IS 'Internal: the prefixes that a user may publish';

CREATE OR REPLACE FUNCTION flowrules._live_type(name text)
RETURNS text
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_live_type_0_3';
COMMENT ON FUNCTION flowrules._live_type IS 'Internal: the type of a live spec, or NULL';

CREATE OR REPLACE FUNCTION flowrules._is_failing(task text)
RETURNS boolean
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_is_failing_0_3';
COMMENT ON FUNCTION flowrules._is_failing IS
	'Internal: says whether a materialization fails to build what flowrules has asked for';

CREATE OR REPLACE FUNCTION flowrules._live_binding(task text, collection text, resource json)
RETURNS TABLE (runs boolean, backfill bigint)
LANGUAGE c STRICT ROWS 1 AS 'MODULE_PATHNAME', 'flowrules_live_binding_0_3';
COMMENT ON FUNCTION flowrules._live_binding IS
	'Internal: the state of a materialization''s binding; no row if there is none';

CREATE OR REPLACE FUNCTION flowrules._user_name(user_id uuid)
RETURNS text
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_user_name_0_3';
COMMENT ON FUNCTION flowrules._user_name IS 'Internal: a user''s e-mail address, or else their id';

CREATE OR REPLACE FUNCTION flowrules._has_system_user()
RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_has_system_user_0_3';
COMMENT ON FUNCTION flowrules._has_system_user IS
	'Internal: says whether flowrules.system_user is in auth.users';
