\set shown :ECHO \set ECHO none
-- A fresh host with the extension attached, and views of its ledger that show no ids or times.
\ir stock.sql
CREATE EXTENSION flowrules;

CREATE VIEW holds AS
SELECT materialization, array_to_string(resource_path, '.') AS resource, kind, field, config, state,
	   due_at IS NOT NULL AS on_the_clock
FROM flowrules.holds ORDER BY id;

CREATE VIEW events AS
SELECT catalog_name AS name, action, field, observed FROM flowrules.events ORDER BY id;
\set ECHO :shown
