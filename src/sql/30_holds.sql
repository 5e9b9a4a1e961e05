-- Holds, and the resets whose clocks they run on.

CREATE TABLE IF NOT EXISTS flowrules._resets (
	collection text PRIMARY KEY,
	journals text,		-- the journal template name, which ends in the generation
	pub_id macaddr8,	-- of the reset; NULL if flowrules did not see it happen
	schema_digest text,	-- of the inferred schema that the reset left in the model
	schema_at timestamptz,	-- when the first real schema came, or a writer ran again
	had_writers boolean NOT NULL DEFAULT false,
	idle boolean NOT NULL DEFAULT false,	-- and all of them are disabled
	reset_at timestamptz NOT NULL DEFAULT '-infinity',
	taken_fields text[],	-- that a reset has taken away, and that have not come back
	late_fields text[]	-- that came back after documents could already have them
);
COMMENT ON TABLE flowrules._resets IS 'Internal: the latest reset of each collection';
SELECT pg_extension_config_dump('flowrules._resets', '');

CREATE TABLE IF NOT EXISTS flowrules._holds (
	id bigserial PRIMARY KEY,
	materialization text NOT NULL,	-- for a projection, its collection
	collection text NOT NULL,
	resource json NOT NULL,
	resource_path text[] NOT NULL,
	kind text NOT NULL,
	field text NOT NULL,
	spelling json NOT NULL,	-- the field's name as the user wrote it
	config json,
	state text NOT NULL,
	dormant boolean NOT NULL,	-- the binding or its task is disabled
	held_at timestamptz NOT NULL DEFAULT clock_timestamp(),
	changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
	closed_at timestamptz,
	pub_id macaddr8,		-- of the publication that opened it
	rebuilds bigint NOT NULL DEFAULT 0,	-- how often a sweep has asked for its build again
	policy_stands boolean	-- it closed as disabled, and its entry must still not be lifted
);
COMMENT ON TABLE flowrules._holds IS 'Internal: the rows behind flowrules.holds';

ALTER TABLE flowrules._holds
	ADD CONSTRAINT _holds_kind_check CHECK (kind IN ('require', 'exclude', 'projection')),
	ADD CONSTRAINT _holds_state_check CHECK (
		CASE WHEN closed_at IS NULL
			 THEN state IN ('kept', 'held', 'lapsed', 'returning', 'aborted', 'disabling')
			 ELSE state IN ('restored', 'disabled', 'superseded', 'released') END);

-- Two names together can be too long for an index.  The CASE keeps the planner from using the first
-- index for a search by collection, which it would when the statistics say that no hold is open.
CREATE INDEX IF NOT EXISTS _holds_by_task ON flowrules._holds (materialization, hashtext(collection))
	WHERE CASE WHEN closed_at IS NULL THEN true ELSE policy_stands END;
CREATE INDEX IF NOT EXISTS _holds_by_collection ON flowrules._holds (collection, hashtext(field))
	WHERE closed_at IS NULL;
CREATE INDEX IF NOT EXISTS _holds_by_closing ON flowrules._holds (closed_at)
	WHERE closed_at IS NOT NULL AND NOT policy_stands;

COMMENT ON SEQUENCE flowrules._holds_id_seq IS 'Numbers the holds';
SELECT pg_extension_config_dump('flowrules._holds', '');
SELECT pg_extension_config_dump('flowrules._holds_id_seq', '');

CREATE TABLE IF NOT EXISTS flowrules._consents (
	materialization text PRIMARY KEY,
	until timestamptz NOT NULL
);
COMMENT ON TABLE flowrules._consents IS 'Internal: resets that have been accepted, until used';
SELECT pg_extension_config_dump('flowrules._consents', '');

CREATE OR REPLACE FUNCTION flowrules.accept_reset(materialization text,
												  valid_for interval DEFAULT '1 day')
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF materialization IS NULL OR valid_for IS NULL THEN
		RAISE null_value_not_allowed USING MESSAGE = 'materialization and valid_for must not be null';
	END IF;
	IF NOT flowrules._is_duration(valid_for) THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('valid_for must be from 0 to 100 years, not "%s"', valid_for),
			HINT = 'A zero interval withdraws the consent.';
	END IF;

	DELETE FROM flowrules._consents c WHERE c.materialization = accept_reset.materialization;
	IF valid_for = '0' THEN
		PERFORM flowrules._log_operator(materialization, 'consent', 'withdrew the consent to a reset');
		RETURN;
	END IF;

	IF flowrules._live_type(materialization) IS DISTINCT FROM 'materialization' THEN
		RAISE undefined_object USING
			MESSAGE = format('materialization "%s" does not exist', materialization);
	END IF;
	INSERT INTO flowrules._consents VALUES (materialization, clock_timestamp() + valid_for);
	PERFORM flowrules._log_operator(materialization, 'consent', format(
		'accepted one reset, and its backfill, within the next %s', flowrules._in_words(valid_for)));

	-- A field that has come back with another type may be waiting for just this backfill.
	IF EXISTS (SELECT FROM flowrules._holds h
			   WHERE h.materialization = accept_reset.materialization
				 AND h.closed_at IS NULL AND h.state = 'returning')
	   AND NOT EXISTS (SELECT FROM flowrules._pause) THEN
		PERFORM flowrules._catch_up(materialization, is_collection => false);
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules.accept_reset IS
	'Lets one reset backfill the bindings of a materialization whose policy is abort';

-- The due time is worked out on reading, so that set_grace() applies to open holds too.  A view
-- calls functions with its reader's rights, so this cannot use _grace().
CREATE OR REPLACE VIEW flowrules.holds AS
SELECT CASE WHEN h.kind <> 'projection' THEN h.materialization END AS materialization,
	   CASE WHEN h.kind <> 'projection' THEN h.resource_path END AS resource_path,
	   h.collection, h.kind, h.field, h.config, h.state, h.held_at,
	   CASE WHEN h.state = 'held' AND NOT h.dormant AND
				 (r.collection IS NULL OR r.schema_at IS NOT NULL AND NOT r.idle) THEN
		   greatest(h.held_at, r.schema_at) + coalesce(
			   (SELECT s.grace FROM flowrules._settings s
				WHERE s.grace IS NOT NULL AND starts_with(h.materialization, s.prefix)
				ORDER BY length(s.prefix) DESC LIMIT 1), '72 hours')
	   END AS due_at,
	   h.id, h.changed_at, h.closed_at, h.pub_id,
	   CASE
		   WHEN h.closed_at IS NOT NULL THEN NULL
		   WHEN h.kind = 'projection' THEN
			   'The projection stays in the model, and applies when its location returns.'
		   WHEN h.state = 'kept' THEN
			   'The exclusion stays in the model, and applies when the field returns.'
		   WHEN h.state = 'lapsed' THEN
			   'The entry stays under resource._meta.held, in case the field ever returns.'
		   WHEN h.state = 'returning' AND h.dormant THEN 'The entry applies once its binding runs.'
		   WHEN h.state = 'returning' THEN 'The task''s controller builds the entry.'
		   WHEN h.state = 'disabling' THEN
			   'The task''s controller builds the model with its binding or the task disabled.'
		   WHEN h.state = 'aborted' THEN
			   'The task''s builds fail until the field returns or its owner removes the entry.'
		   WHEN h.dormant THEN
			   'The entry goes back with its field. No policy applies while the binding is disabled.'
		   WHEN r.collection IS NOT NULL AND r.schema_at IS NULL THEN
			   'The entry goes back with its field. The clock starts at the first inferred schema.'
		   WHEN r.idle THEN
			   'The entry goes back with its field. No policy applies while nothing writes the collection.'
		   ELSE 'The entry goes back with its field, or else a sweep applies the policy once due.'
	   END AS next_step
FROM flowrules._holds h LEFT JOIN flowrules._resets r USING (collection);
COMMENT ON VIEW flowrules.holds IS
	'Each require, exclude or projection whose field a reset took away, and what became of it';

-- The others are open only in case their field comes back some day, and need not stop a removal.
CREATE OR REPLACE VIEW flowrules._waiting_holds AS
SELECT h.id FROM flowrules._holds h LEFT JOIN flowrules._resets r USING (collection)
WHERE h.closed_at IS NULL AND h.state <> 'lapsed' AND NOT (h.state = 'returning' AND h.dormant)
  AND (h.state <> 'kept' OR
	   greatest(h.held_at, r.schema_at) + flowrules._grace(h.materialization) > clock_timestamp());
COMMENT ON VIEW flowrules._waiting_holds IS 'Internal: the open holds that still wait for something';

CREATE OR REPLACE FUNCTION flowrules.release(materialization text, field text DEFAULT NULL,
											 collection text DEFAULT NULL)
RETURNS integer
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_release_0_3';
COMMENT ON FUNCTION flowrules.release(text, text, text) IS
	'Gives up the held requirements of a task, or the entries of one field; returns how many';

CREATE OR REPLACE FUNCTION flowrules.exclude_field(materialization text, collection text, field text)
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_exclude_field_0_3';
COMMENT ON FUNCTION flowrules.exclude_field IS
	'Excludes a field that the collection does not have yet from a materialization''s tables';

CREATE OR REPLACE FUNCTION flowrules._give_up_holds()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_give_up_holds_0_3';
COMMENT ON FUNCTION flowrules._give_up_holds IS
	'Internal: puts every held entry back and closes its hold, for detach()';
