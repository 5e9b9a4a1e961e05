-- What Prepare did to drafts, until it is taken back or becomes a hold.

CREATE TABLE IF NOT EXISTS flowrules._draft_edits (
	draft_id macaddr8,
	materialization text,
	added boolean NOT NULL,		-- Prepare copied the live spec into the draft
	requested boolean NOT NULL,	-- by prepare_draft(), so a publication is still to come
	digest text NOT NULL,		-- of the text that Prepare left
	cut_offsets integer[],	-- these two are only in dumps of 0.1.0, and are not read
	cut_bytes text[],
	written json,			-- a model of just the edited bindings, as the user wrote them
	prepared json,			-- and as Prepare left them
	expected macaddr8,		-- the user's expect_pub_id, and Prepare's if that differs
	advanced macaddr8,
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
	taken_back boolean NOT NULL DEFAULT false,	-- its edit is over, but someone may have read it
	undone_at timestamptz,	-- when the entry went back into the draft
	undone_by macaddr8,		-- and which publication caused that
	settled boolean NOT NULL DEFAULT false	-- flowrules has seen a commit of its draft
);
COMMENT ON TABLE flowrules._lifts IS 'Internal: entries that Prepare lifted from drafts';

CREATE INDEX IF NOT EXISTS _lifts_by_draft ON flowrules._lifts (draft_id, materialization);
CREATE INDEX IF NOT EXISTS _lifts_by_task ON flowrules._lifts (materialization);

COMMENT ON SEQUENCE flowrules._lifts_id_seq IS 'Numbers the lifts';
SELECT pg_extension_config_dump('flowrules._lifts', '');
SELECT pg_extension_config_dump('flowrules._lifts_id_seq', '');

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

CREATE OR REPLACE FUNCTION flowrules._give_up_lifts()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_give_up_lifts_0_3';
COMMENT ON FUNCTION flowrules._give_up_lifts IS
	'Internal: takes back every edit of a draft, for detach()';
