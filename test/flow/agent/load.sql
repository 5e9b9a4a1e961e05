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
\ir bindings.sql
\ir step_load.sql
\ir step_validate.sql
\ir step_commit.sql
\ir driver.sql
\ir controllers.sql
\ir discovers.sql
RESET ROLE;
