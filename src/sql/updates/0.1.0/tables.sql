-- Gives the tables of 0.1.0 the columns of 0.2.0.

DROP INDEX flowrules.events_by_name, flowrules.events_by_collection, flowrules.events_by_time,
	flowrules._resets_awaiting_schema, flowrules._holds_by_task, flowrules._holds_by_collection,
	flowrules._holds_by_entry, flowrules._holds_by_draft, flowrules._lifts_by_draft;

DROP FUNCTION flowrules._add_triggers, flowrules._base_type, flowrules._check_no_open_holds,
	flowrules._check_prefix, flowrules._duration, flowrules._entry_hash, flowrules._figures,
	flowrules._give_up_holds, flowrules._give_up_lifts, flowrules._host_problems,
	flowrules._image_name, flowrules._installation_checks, flowrules._lock_host, flowrules._log,
	flowrules._log_operator, flowrules._progress_checks, flowrules._seconds_since,
	flowrules._set_connector, flowrules._sweep, flowrules._system_user_id,
	flowrules._why_sweep_is_needed;

DROP VIEW flowrules._host_columns, flowrules._open_holds, flowrules._triggers;

ALTER TABLE flowrules._holds
	DROP CONSTRAINT _holds_kind_check, DROP CONSTRAINT _holds_state_check,
	DROP CONSTRAINT _holds_check,
	ADD returned_pub_id macaddr8, ADD backfill bigint NOT NULL DEFAULT 0,
	ADD rebuilds bigint NOT NULL DEFAULT 0, ADD followed boolean,
	ADD in_doubt boolean NOT NULL DEFAULT false, ADD open_key text,
	ADD in_use boolean GENERATED ALWAYS AS (closed_at IS NULL OR followed) STORED;
ALTER TABLE flowrules._resets
	ADD had_writers boolean NOT NULL DEFAULT false, ADD idle boolean NOT NULL DEFAULT false;
ALTER TABLE flowrules._draft_edits
	ALTER cut_offsets DROP NOT NULL, ALTER cut_bytes DROP NOT NULL,
	ADD written json, ADD prepared json, ADD expected macaddr8, ADD advanced macaddr8;
ALTER TABLE flowrules._lifts ADD settled boolean NOT NULL DEFAULT false;
ALTER TABLE flowrules._pause ADD unseen_since timestamptz;
ALTER TABLE flowrules._sweeps ADD PRIMARY KEY (at), ADD is_attach boolean NOT NULL DEFAULT false;
ALTER TABLE flowrules._shipped_connectors ADD resource_filter jsonpath;
ALTER TABLE flowrules._connector_changes ADD resource_filter jsonpath;
