\i test/flow/stock.sql
\i test/flow/scenes/operator.sql
-- CREATE EXTENSION on a running host changes no row, and the rules apply at once, also in the
-- agent's connection, which is older than the extension.
SELECT story.dataflow('acme'), story.file_source('acme'), story.snapshot();
CREATE EXTENSION flowrules;
SELECT * FROM story.changes();
SELECT item FROM flowrules.status() WHERE NOT ok;
SELECT story.reset('acme');

-- attach() adds or enables what needs it, and otherwise does nothing.
SELECT flowrules.attach();
SELECT count(*) AS attachments FROM flowrules.events WHERE action = 'attached';
DROP TRIGGER flowrules_settle ON live_specs;
ALTER TABLE publications DISABLE TRIGGER flowrules_prepare;
SELECT flowrules.attach();
SELECT count(*) AS attachments FROM flowrules.events WHERE action = 'attached';
SELECT tgname, tgenabled FROM pg_trigger WHERE tgname IN ('flowrules_settle', 'flowrules_prepare') ORDER BY 1;

-- The newer host has dropped columns and another column order.
\set variant newer
\i test/flow/stock.sql
\i test/flow/scenes/operator.sql
SELECT story.dataflow('acme'), story.file_source('acme'), story.snapshot();
CREATE EXTENSION flowrules;
SELECT * FROM story.changes();
SELECT item FROM flowrules.status() WHERE NOT ok;
SELECT story.reset('acme'), story.fields_return('acme');
SELECT selected, config FROM story.running WHERE task = 'acme/warehouse';

-- One error names all that a host lacks, and no trigger is added.
SELECT flowrules.detach();
ALTER TABLE draft_errors RENAME TO draft_problems;
ALTER TABLE live_specs RENAME dependency_hash TO hash;
ALTER TABLE drafts RENAME user_id TO owner_id;
ALTER TABLE inferred_schemas DROP md5, ALTER schema TYPE jsonb;
REVOKE SELECT ON inferred_schemas FROM flow_owner;
ALTER FUNCTION internal.send_to_task RENAME TO send;
SELECT string_to_table(story.error_of('SELECT flowrules.attach()'), '; ') AS error;
SELECT count(*) AS triggers FROM pg_trigger WHERE tgname LIKE 'flowrules%';

-- Where the tables are all there, CREATE EXTENSION makes the same check.
DROP EXTENSION flowrules;
ALTER TABLE draft_problems RENAME TO draft_errors;
SELECT string_to_table(story.error_of('CREATE EXTENSION flowrules'), '; ') AS error;

-- Before the host exists, it says what to do later.
\connect postgres
DROP DATABASE regress_stock WITH (FORCE);
CREATE DATABASE regress_stock TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C';
\connect regress_stock
\set VERBOSITY default
\set SHOW_CONTEXT never
CREATE EXTENSION flowrules;
SELECT item FROM flowrules.status() WHERE NOT ok;
\set ECHO none
\i test/flow/load.sql
\set ECHO all
SELECT flowrules.attach();
SELECT item FROM flowrules.status() WHERE NOT ok;

-- It adopts no schema that someone else owns, or has put something in.
SELECT flowrules.detach();
DROP EXTENSION flowrules;
ALTER SCHEMA flowrules OWNER TO flow_owner;
CREATE EXTENSION flowrules;
ALTER SCHEMA flowrules OWNER TO CURRENT_USER;
CREATE TABLE flowrules.notes ();
CREATE EXTENSION flowrules;
