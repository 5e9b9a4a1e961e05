\i test/flow/stock.sql
\i test/flow/scenes/operator.sql
-- Nothing that reads or changes data is open to anyone but the owner, and end users need no grant.
CREATE VIEW granted AS
SELECT object, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee,
       privilege_type
FROM (SELECT oid::regprocedure::text, proowner, coalesce(proacl, acldefault('f', proowner))
      FROM pg_proc WHERE pronamespace = to_regnamespace('flowrules')
      UNION ALL
      SELECT oid::regclass::text, relowner, relacl
      FROM pg_class WHERE relnamespace = to_regnamespace('flowrules')
      UNION ALL
      SELECT nspname, nspowner, nspacl FROM pg_namespace WHERE nspname = 'flowrules'
     ) objects (object, owner, acl), aclexplode(acl)
WHERE grantee <> owner ORDER BY 1, 2, 3;

CREATE EXTENSION flowrules;
TABLE granted;

-- The same in a database that gives everything away by default, and in an adopted schema.
SELECT flowrules.detach();
DROP EXTENSION flowrules;
GRANT ALL ON SCHEMA flowrules TO stats_loader, PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC, authenticated;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO PUBLIC, authenticated;
ALTER DEFAULT PRIVILEGES IN SCHEMA flowrules GRANT ALL ON FUNCTIONS TO flow_owner;
CREATE EXTENSION flowrules;
TABLE granted;

-- Every function that runs as its owner has a fixed search path.
SELECT proconfig, count(*) > 0 AS found FROM pg_proc
WHERE pronamespace = 'flowrules'::regnamespace AND prosecdef GROUP BY 1;

-- Both rules work for an end user and the agent, neither of whom can look into the schema.
SELECT story.dataflow('acme'), story.file_source('acme'), story.reset('acme'),
       story.fields_return('acme'), (story.discover('acme/s3')).status;
SELECT string_agg(DISTINCT action, ', ') AS actions FROM flowrules.events;
SELECT story.as_user('owner@acme.example', 'SELECT count(*) FROM flowrules.holds');
SELECT agent.transact('SELECT flowrules.pause()');

-- Only a superuser installs it.
SELECT flowrules.detach();
DROP EXTENSION flowrules;
GRANT CREATE ON DATABASE regress_stock TO flow_owner;
SELECT agent.transact('CREATE EXTENSION flowrules');
