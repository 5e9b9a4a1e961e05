-- Loads the simulation into a database that has the host, the stand-in and the extension.
BEGIN;
CREATE SCHEMA simulation;
GRANT USAGE ON SCHEMA simulation TO PUBLIC;
\ir record.sql
\ir models.sql
\ir requests.sql
\ir editing.sql
\ir jobs.sql
\ir steps.sql
\ir wishes.sql
\ir check_step.sql
\ir check_entries.sql
\ir check_files.sql
\ir check_failures.sql
\ir check_rest.sql
\ir generator.sql
\ir scenes.sql
\ir histories.sql
COMMIT;

SELECT story.tenant('acme'), story.tenant('beta'), story.share('acme/', 'beta/') \gset
CALL simulation.set_up();
