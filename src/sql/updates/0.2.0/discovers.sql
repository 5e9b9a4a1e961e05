-- Clears the way from 0.2.0, for the rules of discovers.  Release 0.1.0 has neither table.

ALTER TABLE IF EXISTS flowrules._gates ALTER roots SET DEFAULT '{}';
ALTER TABLE IF EXISTS flowrules._discovers
	ALTER roots SET DEFAULT '{}', ADD left_out text[] NOT NULL DEFAULT '{}';
