-- Hosts as operators run them.
\i test/flow/scenes/resets.sql
CREATE VIEW faults AS SELECT item, detail FROM flowrules.status() WHERE NOT ok AND item = 'host';

-- Every table has a primary key, or a logical publication would refuse its updates.
SELECT count(*) > 10 AS has_tables,
	   string_agg(relname, ', ') FILTER (
		   WHERE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)) AS keyless
FROM pg_class c WHERE relnamespace = 'flowrules'::regnamespace AND relkind = 'r';

-- A connection that ignores the system indexes gets the same answer: this reset is long over.
CALL scene_on_hold();
CALL infer();
SELECT story.infer('acme/orders', '{tax_id}', forget => true), story.rest();
SELECT story.draft_live('acme/warehouse'), max(id) AS latest FROM flowrules.events \gset
\connect "dbname=regress_stock options='-c ignore_system_indexes=on'"
INSERT INTO publications (draft_id, user_id) VALUES (story.draft_id(), story.user_id('owner@acme.example'))
RETURNING id AS publication \gset
\connect "dbname=regress_stock options=''"
SELECT * FROM story.await(:'publication');
SELECT count(*) AS events FROM flowrules.events WHERE id > :latest;

-- A trigger of the host that can be deferred is refused.
CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE CONSTRAINT TRIGGER audit AFTER UPDATE ON live_specs INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION audit();
TABLE faults;
SELECT flowrules.attach();
DROP FUNCTION audit CASCADE;

-- So is a column retyped to jsonb, whose bytes are never read as json.
CALL scene_on_hold();
BEGIN;
SET LOCAL client_min_messages = warning;
DROP VIEW story.rows CASCADE;
ALTER TABLE inferred_schemas DROP md5 CASCADE, ALTER schema TYPE jsonb;
TABLE faults;
INSERT INTO inferred_schemas (collection_name, schema, flow_document) VALUES ('acme/orders', '{}', '{}')
ON CONFLICT DO NOTHING;
SELECT * FROM flowrules.preview_reset('{acme/orders}');
ROLLBACK;

-- And a partitioned table.  If it has the triggers all the same, a pause makes them harmless.
ALTER TABLE publications RENAME TO old_publications;
CREATE TABLE publications (LIKE old_publications INCLUDING ALL) PARTITION BY HASH (id);
CREATE TABLE publications_0 PARTITION OF publications FOR VALUES WITH (MODULUS 1, REMAINDER 0);
ALTER TABLE publications OWNER TO flow_owner;
TABLE faults;
SELECT flowrules.attach();
SELECT definition FROM flowrules._wanted_triggers WHERE host_table = 'publications' ORDER BY name \gexec
\set submit 'INSERT INTO publications (user_id, draft_id) SELECT user_id, draft_id FROM old_publications LIMIT 1'
:submit;
SELECT flowrules.pause();
:submit;
UPDATE publications SET job_status = '{"type": "buildFailed"}' RETURNING job_status;
