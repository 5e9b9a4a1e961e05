-- The control-plane database, in the variant that :newer chooses.
\ir roles.sql
SET ROLE flow_owner;
\ir types.sql
\ir tables.sql
\if :newer
    \ir newer.sql
\endif
\ir tasks.sql
\ir access.sql
RESET ROLE;
ALTER TABLE inferred_schemas OWNER TO stats_loader;
GRANT SELECT ON inferred_schemas TO flow_owner;
ALTER TABLE config_updates OWNER TO stats_loader;
GRANT SELECT, UPDATE, DELETE ON config_updates TO flow_owner;
