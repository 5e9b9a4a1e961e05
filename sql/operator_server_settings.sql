\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- The server settings. From PostgreSQL 16 on, system_user is a reserved word and must be quoted.
SELECT name, setting, context FROM pg_settings WHERE name LIKE 'flowrules.%' ORDER BY 1;

\set VERBOSITY default
SET "flowrules.system_user" = 'support';
SET flowrules.event_retention = 'a while';
SELECT name, value, left(story.error_of(format('SET flowrules.%s = %L', name, value)), 5) AS outcome
FROM unnest('{event_retention, stuck_after}'::text[]) name,
     unnest('{0, 36:00, 1 year 2 days, 100 years, 101 years, -1 day, 1 day ago, infinity, "",
              99999999999 days}'::text[]) value
ORDER BY 1, 3, 2;
SET flowrules.retention = '1 day';

-- Amendments are signed by the system user that the database's setting names.
\set VERBOSITY terse
SELECT story.dataflow('acme'), story.reset('acme'), story.member('rules@flow.example', 'acme/');
ALTER DATABASE regress_stock SET "flowrules.system_user" = 'nobody@flow.example';
\connect
SELECT flowrules.detach(force => true);
ALTER DATABASE regress_stock SET "flowrules.system_user" = 'rules@flow.example';
\connect
SELECT flowrules.detach(force => true);
SELECT who FROM story.history WHERE name = 'acme/warehouse' ORDER BY n DESC LIMIT 1;

-- Other roles cannot change them, not even before the library is loaded.
\connect
SET ROLE flow_owner;
SET flowrules.event_retention = '0';
RESET ROLE;
LOAD 'flowrules';
SHOW flowrules.event_retention;
SET ROLE flow_owner;
SET "flowrules.system_user" = 'owner@acme.example';
