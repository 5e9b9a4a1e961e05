-- Clears the way from 0.2.0, for the rules of resets.

ALTER TABLE flowrules._holds
	DROP CONSTRAINT IF EXISTS _holds_kind_check, DROP CONSTRAINT IF EXISTS _holds_state_check,
	DROP CONSTRAINT IF EXISTS _holds_one_open;
