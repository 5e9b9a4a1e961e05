-- The log.  No table of flowrules has a foreign key to the host, because a restore creates the
-- extension before the host's tables.

CREATE TABLE IF NOT EXISTS flowrules.events (
	id bigserial PRIMARY KEY,
	at timestamptz NOT NULL DEFAULT clock_timestamp(),
	catalog_name text,
	action text NOT NULL,
	detail text NOT NULL,
	pub_id macaddr8,
	publication_id macaddr8,
	draft_id macaddr8,
	hold_id bigint,
	collection text,
	field text,
	value json,
	observed boolean NOT NULL DEFAULT false,
	xact xid8 NOT NULL DEFAULT pg_current_xact_id()
);
COMMENT ON TABLE flowrules.events IS 'What flowrules did, or declined to do';

CREATE INDEX IF NOT EXISTS events_by_name ON flowrules.events (catalog_name, id);
CREATE INDEX IF NOT EXISTS events_by_collection ON flowrules.events (collection)
	WHERE collection IS NOT NULL;
CREATE INDEX IF NOT EXISTS events_by_time ON flowrules.events (at);

COMMENT ON SEQUENCE flowrules.events_id_seq IS 'Numbers the events';
SELECT pg_extension_config_dump('flowrules.events', '');
SELECT pg_extension_config_dump('flowrules.events_id_seq', '');

CREATE OR REPLACE FUNCTION flowrules._actor()
RETURNS text
LANGUAGE sql
RETURN format('role %I', session_user) ||
	   coalesce(', for user ' || nullif(current_setting('flowrules_api.caller', true), '') || ',', '');
COMMENT ON FUNCTION flowrules._actor IS 'Internal: who is calling, as the subject of a sentence';

-- Anyone may LISTEN, so the notification carries nothing but the id.
CREATE OR REPLACE FUNCTION flowrules._log_operator(catalog_name text, action text, deed text)
RETURNS void
LANGUAGE sql
BEGIN ATOMIC
	WITH logged AS (
		INSERT INTO flowrules.events (catalog_name, action, detail)
		VALUES (catalog_name, action, format('R%s %s.', substr(flowrules._actor(), 2), deed))
		RETURNING id)
	SELECT pg_notify('flowrules', id::text) FROM logged;
END;
COMMENT ON FUNCTION flowrules._log_operator IS 'Internal: adds an event for what an operator did';
