-- What Prepare did to drafts, for Undo and Settle.

CREATE TABLE IF NOT EXISTS flowrules._draft_edits (
	draft_id macaddr8,
	materialization text,
	added boolean NOT NULL,		-- Prepare copied the live spec into the draft
	requested boolean NOT NULL,	-- ahead of a publication that is still to come
	digest text NOT NULL,		-- of the text that Prepare left
	written json,			-- the array of bindings as the user wrote it
	notes text,			-- lines for the history, if that text is published
	PRIMARY KEY (draft_id, materialization)
);
COMMENT ON TABLE flowrules._draft_edits IS 'Internal: drafted specs that Prepare has edited';
SELECT pg_extension_config_dump('flowrules._draft_edits', '');

CREATE TABLE IF NOT EXISTS flowrules._lifts (
	id bigserial PRIMARY KEY,
	draft_id macaddr8 NOT NULL,
	materialization text NOT NULL,
	collection text NOT NULL,
	resource json NOT NULL,
	kind text NOT NULL,
	spelling json NOT NULL,
	config json,
	added boolean NOT NULL	-- it is from a copy of the live spec
);
COMMENT ON TABLE flowrules._lifts IS 'Internal: entries that Prepare has moved in a draft, while that lives';

CREATE INDEX IF NOT EXISTS _lifts_by_draft ON flowrules._lifts (draft_id, materialization);

COMMENT ON SEQUENCE flowrules._lifts_id_seq IS 'Numbers the lifts';
SELECT pg_extension_config_dump('flowrules._lifts', '');
SELECT pg_extension_config_dump('flowrules._lifts_id_seq', '');

-- A draft can change while it is built, and the agent keeps no copy of what it read.
CREATE TABLE IF NOT EXISTS flowrules._submissions (
	draft_id macaddr8,
	publication_id macaddr8,
	materialization text,
	model json,	-- only its bindings, with Prepare's edits; NULL for Prepare's copy of the live spec
	PRIMARY KEY (draft_id, publication_id, materialization)
);
COMMENT ON TABLE flowrules._submissions IS 'Internal: drafted tasks as a queued publication found them';
SELECT pg_extension_config_dump('flowrules._submissions', '');

CREATE OR REPLACE FUNCTION flowrules.prepare_draft(draft_id macaddr8)
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_prepare_draft_0_3';
COMMENT ON FUNCTION flowrules.prepare_draft IS
	'Prepares a draft for its resets, for a submitter that is about to seal it';

CREATE OR REPLACE FUNCTION flowrules.preview_reset(collections text[])
RETURNS TABLE (materialization text, binding text[], collection text, kind text, field text,
			   outcome text, detail text)
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_preview_reset_0_3';
COMMENT ON FUNCTION flowrules.preview_reset IS
	'Lists what resetting these collections, or a capture''s, would affect; writes nothing';
