-- What Prepare did to drafts, until it is taken back or becomes a hold.

CREATE TABLE IF NOT EXISTS flowrules._draft_edits (
	draft_id macaddr8,
	materialization text,
	added boolean NOT NULL,		-- Prepare copied the live spec into the draft
	requested boolean NOT NULL,	-- by prepare_draft(), so a publication is still to come
	digest text NOT NULL,		-- of the text that Prepare left
	cut_offsets integer[] NOT NULL,	-- with cut_bytes, turns that text back into the user's
	cut_bytes text[] NOT NULL,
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
	kind text NOT NULL CHECK (kind IN ('require', 'exclude')),
	spelling json NOT NULL,
	config json,
	added boolean NOT NULL,	-- it is from a copy of the live spec
	taken_back boolean NOT NULL DEFAULT false,	-- its edit is over, but a queued build may have it
	undone_at timestamptz,	-- when the entry went back into the draft
	undone_by macaddr8		-- and which publication caused that
);
COMMENT ON TABLE flowrules._lifts IS 'Internal: entries that Prepare lifted from drafts';

CREATE INDEX IF NOT EXISTS _lifts_by_draft ON flowrules._lifts (draft_id, materialization);

COMMENT ON SEQUENCE flowrules._lifts_id_seq IS 'Numbers the lifts';
SELECT pg_extension_config_dump('flowrules._lifts', '');
SELECT pg_extension_config_dump('flowrules._lifts_id_seq', '');

CREATE OR REPLACE FUNCTION flowrules.prepare_draft(draft_id macaddr8)
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_prepare_draft_0_2';
COMMENT ON FUNCTION flowrules.prepare_draft IS
	'Prepares a draft for its resets, for a submitter that is about to seal it';

CREATE OR REPLACE FUNCTION flowrules.preview_reset(collections text[])
RETURNS TABLE (materialization text, binding text[], collection text, kind text, field text,
			   outcome text, detail text)
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_preview_reset_0_2';
COMMENT ON FUNCTION flowrules.preview_reset IS
	'Lists each entry that resetting these collections would affect; writes nothing';

CREATE OR REPLACE FUNCTION flowrules._give_up_lifts()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_give_up_lifts_0_2';
COMMENT ON FUNCTION flowrules._give_up_lifts IS
	'Internal: takes back every edit of a draft, for detach()';
