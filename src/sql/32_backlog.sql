-- What Settle had to leave for later: a reader that was busy, or any spec during a pause.

-- A spec may have several rows, so that adding one never waits.
CREATE TABLE IF NOT EXISTS flowrules._behind (
	materialization text,	-- or a collection
	id uuid DEFAULT gen_random_uuid(),
	since timestamptz NOT NULL DEFAULT clock_timestamp(),
	is_collection boolean,
	spec json,		-- these three keep the row from before a write that could not be noted
	built_spec json,
	journals text,
	PRIMARY KEY (materialization, id)
);
COMMENT ON TABLE flowrules._behind IS 'Internal: specs whose next commit or sweep has to catch up';
SELECT pg_extension_config_dump('flowrules._behind', '');

CREATE TABLE IF NOT EXISTS flowrules._owed (
	materialization text,	-- for a projection, its collection
	position bigint,
	collection text NOT NULL,
	resource json NOT NULL,
	kind text NOT NULL CHECK (kind IN ('require', 'exclude', 'parents', 'projection')),
	spelling json NOT NULL,
	config json,
	PRIMARY KEY (materialization, position)
);
COMMENT ON TABLE flowrules._owed IS 'Internal: entries that the agent has dropped during a pause';
SELECT pg_extension_config_dump('flowrules._owed', '');

CREATE TABLE IF NOT EXISTS flowrules._exposures (
	id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
	materialization text NOT NULL,
	collection text NOT NULL,
	resource json NOT NULL,
	field text NOT NULL,
	backfill bigint NOT NULL,	-- the binding's counter; a higher one empties the column
	at timestamptz NOT NULL DEFAULT clock_timestamp()
);
COMMENT ON TABLE flowrules._exposures IS
	'Internal: excluded fields that were built as columns during a pause, for a day';
SELECT pg_extension_config_dump('flowrules._exposures', '');

CREATE OR REPLACE FUNCTION flowrules._catch_up(name text, is_collection boolean)
RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_catch_up_0_3';
COMMENT ON FUNCTION flowrules._catch_up IS 'Internal: puts one spec''s entries where they belong';

CREATE OR REPLACE FUNCTION flowrules._finish_pending_work()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_finish_pending_work_0_3';
COMMENT ON FUNCTION flowrules._finish_pending_work IS
	'Internal: catches up, and takes back every edit of a draft, for detach()';
