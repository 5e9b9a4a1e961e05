-- Gates, and keeping and recovering hand-written bindings.

CREATE TABLE IF NOT EXISTS flowrules._gates (
	catalog_name text PRIMARY KEY,
	live_spec_id macaddr8 NOT NULL UNIQUE,
	state text NOT NULL CHECK (state IN ('open', 'reopened', 'left_closed', 'up_to_date', 'closed')),
	image_name text NOT NULL,
	config text NOT NULL,
	pub_id macaddr8,
	host_interval text,
	changed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
COMMENT ON TABLE flowrules._gates IS
	'Internal: whether each capture of a listed image may auto-discover';
SELECT pg_extension_config_dump('flowrules._gates', '');

-- One row for a capture, which is written only when it changes.
CREATE TABLE IF NOT EXISTS flowrules._findings (
	catalog_name text PRIMARY KEY,
	returned text[] NOT NULL,
	left_out text[] NOT NULL
);
COMMENT ON TABLE flowrules._findings IS
	'Internal: which bindings of a live capture discovers have returned, and which they left out';
SELECT pg_extension_config_dump('flowrules._findings', '');

CREATE TABLE IF NOT EXISTS flowrules._former_bindings (
	catalog_name text,
	digest text, -- of the resource and the target
	PRIMARY KEY (catalog_name, digest)
);
COMMENT ON TABLE flowrules._former_bindings IS
	'Internal: the discovered bindings that a capture once had';
SELECT pg_extension_config_dump('flowrules._former_bindings', '');

CREATE TABLE IF NOT EXISTS flowrules._discovers (
	catalog_name text,
	draft_id macaddr8,
	config text, -- a digest
	returned text[] NOT NULL,
	at timestamptz NOT NULL DEFAULT clock_timestamp(),
	left_out text[] NOT NULL DEFAULT '{}',
	PRIMARY KEY (catalog_name, draft_id, config)
);
COMMENT ON TABLE flowrules._discovers IS
	'Internal: the same as _findings, for the models that recent discovers left in their drafts';
CREATE INDEX IF NOT EXISTS _discovers_by_time ON flowrules._discovers (at);
SELECT pg_extension_config_dump('flowrules._discovers', '');

-- After 30 days their drafts are gone, and what was published is in _findings.
CREATE OR REPLACE FUNCTION flowrules._forget_old_discovers()
RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
	retention interval := least(flowrules._setting('event_retention')::interval, '30 days');
BEGIN
	DELETE FROM flowrules._discovers WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM flowrules._discovers WHERE at < now() - retention FOR UPDATE SKIP LOCKED));
END
$$;
COMMENT ON FUNCTION flowrules._forget_old_discovers IS 'Internal: prunes flowrules._discovers';

CREATE TABLE IF NOT EXISTS flowrules._intended_removals (
	catalog_name text,
	pub_id macaddr8,
	PRIMARY KEY (catalog_name, pub_id)
);
COMMENT ON TABLE flowrules._intended_removals IS
	'Internal: history rows that look like an auto-discover''s, but whose removals stand';
SELECT pg_extension_config_dump('flowrules._intended_removals', '');

CREATE OR REPLACE FUNCTION flowrules._hold_gate() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_hold_gate_0_3';
COMMENT ON FUNCTION flowrules._hold_gate IS 'Internal: holds a controller''s status to its gate';

CREATE OR REPLACE FUNCTION flowrules._release_gate(capture text)
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_release_gate_0_3';
COMMENT ON FUNCTION flowrules._release_gate IS
	'Internal: opens a gate, or leaves it closed if the capture has hand-written bindings';

CREATE OR REPLACE FUNCTION flowrules._release_gates(image text DEFAULT NULL,
													unless_enforced boolean DEFAULT false)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM flowrules._release_gate(catalog_name) FROM flowrules._gates
	WHERE state <> 'open' AND image_name = coalesce(image, image_name)
	  AND (NOT unless_enforced OR state IN ('closed', 'up_to_date') AND
		   (SELECT mode <> 'enforce' FROM flowrules._settings
			WHERE rule = 'file_sources' AND mode IS NOT NULL AND starts_with(catalog_name, prefix)
			ORDER BY length(prefix) DESC LIMIT 1))
	ORDER BY catalog_name;
END
$$;
COMMENT ON FUNCTION flowrules._release_gates IS
	'Internal: releases the gates of all captures, or of one image''s';

CREATE OR REPLACE FUNCTION flowrules.keep_bindings(before json, after json)
RETURNS json
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'flowrules_keep_bindings_0_3';
COMMENT ON FUNCTION flowrules.keep_bindings IS
	'Rewrites the result of a discover merge so that it keeps the bindings from before';

CREATE OR REPLACE FUNCTION flowrules.lost_bindings(prefix text DEFAULT '')
RETURNS TABLE (capture text, binding json, lost_at timestamptz, pub_id macaddr8,
			   resource_path text[], target text)
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_lost_bindings_0_3';
COMMENT ON FUNCTION flowrules.lost_bindings IS
	'Lists the hand-written bindings that an auto-discover removed and nobody put back';

CREATE OR REPLACE FUNCTION flowrules.draft_recovery(capture text, user_id uuid)
RETURNS macaddr8
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_draft_recovery_0_3';
COMMENT ON FUNCTION flowrules.draft_recovery IS
	'Puts the lost bindings of a capture in a draft of this user; publishes nothing';

CREATE OR REPLACE FUNCTION flowrules.dismiss_lost_bindings(capture text)
RETURNS integer
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_dismiss_lost_bindings_0_3';
COMMENT ON FUNCTION flowrules.dismiss_lost_bindings IS
	'Takes the present lost bindings of a capture off the list; returns how many';
