-- Holds, and the resets whose clocks they run on.

CREATE TABLE IF NOT EXISTS flowrules._resets (
	collection text PRIMARY KEY,
	journals text,		-- the journal template name, which ends in the generation
	pub_id macaddr8,	-- of the reset; NULL if flowrules did not see it happen
	schema_digest text,	-- of the inferred schema that the reset left in the model
	schema_at timestamptz	-- when the first real schema came
);
COMMENT ON TABLE flowrules._resets IS 'Internal: the latest reset of each collection';
SELECT pg_extension_config_dump('flowrules._resets', '');

CREATE INDEX IF NOT EXISTS _resets_awaiting_schema ON flowrules._resets (collection)
	WHERE schema_at IS NULL;

CREATE TABLE IF NOT EXISTS flowrules._holds (
	id bigserial PRIMARY KEY,
	materialization text NOT NULL,
	collection text NOT NULL,
	resource json NOT NULL,
	resource_path text[] NOT NULL,
	kind text NOT NULL CHECK (kind IN ('require', 'exclude')),
	field text NOT NULL,
	spelling json NOT NULL,	-- the field's name as the user wrote it
	config json,
	state text NOT NULL CHECK (state IN ('kept', 'held', 'lapsed', 'returning', 'aborted',
										 'restored', 'disabled', 'superseded', 'released')),
	dormant boolean NOT NULL,	-- the binding or its task is disabled
	held_at timestamptz NOT NULL DEFAULT clock_timestamp(),
	changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
	closed_at timestamptz,
	pub_id macaddr8,		-- of the publication that opened it
	build_id macaddr8,		-- the task's last build when the state was set
	disabling_draft_id macaddr8,	-- Sweep's latest attempt to disable the binding or task
	disabling_publication_id macaddr8,
	CHECK ((closed_at IS NULL) = (state IN ('kept', 'held', 'lapsed', 'returning', 'aborted')))
);
COMMENT ON TABLE flowrules._holds IS 'Internal: the rows behind flowrules.holds';

-- Two names together, or one field, can be too long for an index, so such keys are hashed.
CREATE OR REPLACE FUNCTION flowrules._entry_hash(materialization text, collection text, field text)
RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(materialization || ' ' || collection || ' ' || field, 0);
COMMENT ON FUNCTION flowrules._entry_hash IS 'Internal: the key by which an entry''s holds are found';

-- These two say "open" in different words, so that a query fits only its own.  Believing that
-- few holds are open, the planner would as soon scan the whole of the other.
CREATE INDEX IF NOT EXISTS _holds_by_task ON flowrules._holds (materialization, hashtext(collection))
	WHERE closed_at IS NULL;
CREATE INDEX IF NOT EXISTS _holds_by_collection ON flowrules._holds (collection)
	WHERE num_nulls(closed_at) = 1;

CREATE INDEX IF NOT EXISTS _holds_by_entry
	ON flowrules._holds (flowrules._entry_hash(materialization, collection, field), closed_at);
CREATE INDEX IF NOT EXISTS _holds_by_draft ON flowrules._holds (disabling_draft_id)
	WHERE disabling_draft_id IS NOT NULL;

COMMENT ON SEQUENCE flowrules._holds_id_seq IS 'Numbers the holds';
SELECT pg_extension_config_dump('flowrules._holds', '');
SELECT pg_extension_config_dump('flowrules._holds_id_seq', '');

-- The due time is worked out on reading, so that set_grace() applies to open holds too.
CREATE OR REPLACE VIEW flowrules.holds AS
SELECT h.materialization, h.resource_path, h.collection, h.kind, h.field, h.config, h.state,
	   h.held_at,
	   CASE WHEN h.state = 'held' AND NOT h.dormant AND r.schema_at IS NOT NULL THEN
		   greatest(h.held_at, r.schema_at) + coalesce(
			   (SELECT s.grace FROM flowrules._settings s
				WHERE s.grace IS NOT NULL AND starts_with(h.materialization, s.prefix)
				ORDER BY length(s.prefix) DESC LIMIT 1), '72 hours')
	   END AS due_at,
	   h.id, h.changed_at, h.closed_at, h.pub_id,
	   CASE
		   WHEN h.closed_at IS NOT NULL THEN NULL
		   WHEN h.state = 'kept' THEN
			   'The exclusion stays in the model, and applies when the field returns.'
		   WHEN h.state = 'lapsed' THEN 'The entry goes back if the field ever returns.'
		   WHEN h.state = 'returning' THEN 'The task''s controller builds the entry.'
		   WHEN h.state = 'aborted' THEN
			   'The task''s builds fail until the field returns or its owner removes the entry.'
		   WHEN h.dormant THEN
			   'The entry goes back with its field. No policy applies while the binding is disabled.'
		   WHEN r.schema_at IS NULL THEN
			   'The entry goes back with its field. The clock starts at the first inferred schema.'
		   WHEN h.disabling_publication_id IS NOT NULL THEN
			   'A publication disables the binding or the task; a sweep repeats it if it fails.'
		   ELSE 'The entry goes back with its field, or else a sweep applies the policy once due.'
	   END AS next_step
FROM flowrules._holds h
LEFT JOIN LATERAL (SELECT schema_at FROM flowrules._resets WHERE collection = h.collection
				   LIMIT 1) r ON true;	-- LIMIT makes it a lookup, whatever the statistics say
COMMENT ON VIEW flowrules.holds IS
	'Each require or exclude entry whose field a reset took away, and what became of it';

CREATE OR REPLACE FUNCTION flowrules.release(materialization text, field text DEFAULT NULL)
RETURNS integer
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_release_0_2';
COMMENT ON FUNCTION flowrules.release IS
	'Gives up the open holds of a materialization, or of one field; returns how many';

CREATE OR REPLACE FUNCTION flowrules._give_up_holds()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_give_up_holds_0_2';
COMMENT ON FUNCTION flowrules._give_up_holds IS
	'Internal: puts every lifted entry back and closes its hold, for detach()';
