-- Keeping and recovering the bindings of file sources.

CREATE OR REPLACE FUNCTION flowrules.keep_bindings(before json, after json)
RETURNS json
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'flowrules_keep_bindings_0_2';
COMMENT ON FUNCTION flowrules.keep_bindings IS
	'Rewrites the result of a discover merge so that it keeps the bindings from before';

CREATE OR REPLACE FUNCTION flowrules.lost_bindings(prefix text DEFAULT '')
RETURNS TABLE (capture text, binding json, lost_at timestamptz, pub_id macaddr8,
			   resource_path text[], target text)
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_lost_bindings_0_2';
COMMENT ON FUNCTION flowrules.lost_bindings IS
	'Lists the file-source bindings that an auto-discover removed and nobody put back';

CREATE OR REPLACE FUNCTION flowrules.draft_recovery(capture text, user_id uuid)
RETURNS macaddr8
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_draft_recovery_0_2';
COMMENT ON FUNCTION flowrules.draft_recovery IS
	'Puts the lost bindings of a capture in a new draft of this user; publishes nothing';
