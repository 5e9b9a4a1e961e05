-- Loads the simulation into a database that has the host, the stand-in and the extension.
BEGIN;
CREATE SCHEMA simulation;
GRANT USAGE ON SCHEMA simulation TO PUBLIC;
\ir models.sql
\ir record.sql
\ir files.sql
\ir requests.sql
\ir editing.sql
\ir drafts.sql
\ir jobs.sql
\ir operator.sql
\ir steps.sql
\ir check_drafts.sql
\ir check_step.sql
\ir check_entries.sql
\ir check_builds.sql
\ir check_history.sql
\ir check_files.sql
\ir check_failures.sql
\ir check_rest.sql
\ir generator.sql
\ir scenes.sql
\ir histories.sql
COMMIT;

SELECT story.tenant('acme'), story.tenant('beta'), story.share('acme/', 'beta/') \gset
CALL simulation.set_up();
