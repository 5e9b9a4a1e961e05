-- What the columns of the public tables and views mean, for psql's \d+.

COMMENT ON COLUMN flowrules.holds.materialization IS 'The task that had the entry; NULL for a projection';
COMMENT ON COLUMN flowrules.holds.resource_path IS 'Its binding';
COMMENT ON COLUMN flowrules.holds.collection IS 'The collection that the binding reads';
COMMENT ON COLUMN flowrules.holds.kind IS 'require, exclude or projection';
COMMENT ON COLUMN flowrules.holds.field IS 'The field that the entry names';
COMMENT ON COLUMN flowrules.holds.config IS 'The settings of a requirement, byte for byte';
COMMENT ON COLUMN flowrules.holds.state IS
	'Open: kept, held, lapsed, returning, aborted, disabling. '
	'Closed: restored, disabled, superseded, released';
COMMENT ON COLUMN flowrules.holds.held_at IS 'When the hold was opened';
COMMENT ON COLUMN flowrules.holds.due_at IS 'When the policy applies; NULL while no clock runs';
COMMENT ON COLUMN flowrules.holds.id IS 'Matches events.hold_id';
COMMENT ON COLUMN flowrules.holds.changed_at IS 'When the hold last changed';
COMMENT ON COLUMN flowrules.holds.closed_at IS 'NULL while the hold is open';
COMMENT ON COLUMN flowrules.holds.pub_id IS 'The pub_id of the commit that opened it';
COMMENT ON COLUMN flowrules.holds.next_step IS 'What happens next, while it is open';

COMMENT ON COLUMN flowrules.events.id IS 'Rises with time; the payload of NOTIFY flowrules';
COMMENT ON COLUMN flowrules.events.at IS 'When it happened';
COMMENT ON COLUMN flowrules.events.catalog_name IS 'The spec or the prefix concerned, if any';
COMMENT ON COLUMN flowrules.events.action IS 'What happened, as a word to filter by';
COMMENT ON COLUMN flowrules.events.detail IS 'What happened and why, in sentences';
COMMENT ON COLUMN flowrules.events.pub_id IS 'Matches publication_specs.pub_id';
COMMENT ON COLUMN flowrules.events.publication_id IS 'Matches publications.id';
COMMENT ON COLUMN flowrules.events.draft_id IS 'Matches drafts.id';
COMMENT ON COLUMN flowrules.events.hold_id IS 'Matches holds.id';
COMMENT ON COLUMN flowrules.events.collection IS 'The collection of the entry concerned';
COMMENT ON COLUMN flowrules.events.field IS 'The field of the entry concerned';
COMMENT ON COLUMN flowrules.events.value IS 'The JSON that was taken out or put back';
COMMENT ON COLUMN flowrules.events.observed IS 'True if it was only logged, in mode observe';
COMMENT ON COLUMN flowrules.events.xact IS 'Groups the events of one transaction';

COMMENT ON COLUMN flowrules.settings.prefix IS 'Covers the tasks whose names start with it';
COMMENT ON COLUMN flowrules.settings.rule IS 'resets or file_sources';
COMMENT ON COLUMN flowrules.settings.mode IS 'enforce, observe or off; NULL inherits';
COMMENT ON COLUMN flowrules.settings.grace IS
	'How long a required field may stay away; NULL inherits';

COMMENT ON COLUMN flowrules.connectors.image_name IS 'An image without its tag and digest';
