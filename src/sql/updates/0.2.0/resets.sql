-- Clears the way from 0.2.0, for the rules of resets.  0.1.0 lacks some of what is dropped.

DROP INDEX IF EXISTS flowrules._holds_by_task, flowrules._holds_by_collection,
	flowrules._lifts_by_task;
DROP FUNCTION IF EXISTS flowrules._give_up_lifts, flowrules._convert;
DROP VIEW IF EXISTS flowrules._to_sweep;

ALTER TABLE flowrules._holds
	DROP CONSTRAINT IF EXISTS _holds_kind_check, DROP CONSTRAINT IF EXISTS _holds_state_check,
	DROP CONSTRAINT IF EXISTS _holds_one_open, DROP IF EXISTS in_use,
	ADD policy_stands boolean;
ALTER TABLE flowrules._resets
	ADD reset_at timestamptz NOT NULL DEFAULT '-infinity', ADD taken_fields text[],
	ADD late_fields text[];
ALTER TABLE IF EXISTS flowrules._behind
	ADD is_collection boolean, ADD spec json, ADD built_spec json,
	ADD journals text;
ALTER TABLE flowrules._draft_edits ADD notes text;
ALTER TABLE flowrules._lifts DROP CONSTRAINT _lifts_kind_check;
ALTER TABLE flowrules._pause ADD keeps_record boolean;
