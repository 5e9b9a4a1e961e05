-- Clears the way from 0.1.0.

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

ALTER TABLE flowrules._holds DROP CONSTRAINT _holds_check, ADD rebuilds bigint NOT NULL DEFAULT 0;
ALTER TABLE flowrules._resets
	ADD had_writers boolean NOT NULL DEFAULT false, ADD idle boolean NOT NULL DEFAULT false;
ALTER TABLE flowrules._draft_edits
	ALTER cut_offsets DROP NOT NULL, ALTER cut_bytes DROP NOT NULL, ADD written json;
ALTER TABLE flowrules._sweeps ADD PRIMARY KEY (at), ADD is_attach boolean NOT NULL DEFAULT false;
ALTER TABLE flowrules._shipped_connectors ADD resource_filter jsonpath;
ALTER TABLE flowrules._connector_changes ADD resource_filter jsonpath;
