-- The stand-in for Flow's agent. Its tables belong to the host's owner.
CREATE SCHEMA agent AUTHORIZATION flow_owner;
CREATE EXTENSION dblink SCHEMA agent;
\ir connection.sql

SET ROLE flow_owner;
\ir state.sql
\ir raw_json.sql
\ir grammar.sql
\ir shapes.sql
\ir connectors.sql
\ir access.sql
\ir collections.sql
\ir selection.sql
\ir destinations.sql
\ir resources.sql
\ir bindings.sql
\ir step_load.sql
\ir step_validate.sql
\ir step_commit.sql
\ir driver.sql
\ir local_checks.sql
\ir runs.sql
\ir merge.sql
\ir discovers.sql
\ir auto_discovers.sql
\ir config_updates.sql
\ir controllers.sql
RESET ROLE;
