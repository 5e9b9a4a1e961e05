-- Loads the host, the stand-in agent and the story vocabulary into the
-- current database, which must be empty and UTF8. Needs a superuser.
\if :{?variant}
\else
    \set variant older
\endif
SELECT CASE :'variant' WHEN 'newer' THEN 'on' WHEN 'older' THEN 'off'
       ELSE 'variant must be older or newer' END::boolean AS newer \gset

BEGIN;
\ir host/load.sql
\ir agent/load.sql
\ir story/load.sql
COMMIT;
