-- What must outlive an update, a pg_upgrade or a restore: a row in every table of the extension.
-- It also runs under an earlier commit's extension, so it uses only the public interface.

\ir ../../flow/stock.sql
\ir ../../flow/scenes/operator.sql

-- The extension's objects must not get these privileges, whichever script creates them.
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO authenticated;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO authenticated;
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO authenticated;
CREATE EXTENSION flowrules;

-- What an operator builds on the documented interface.
GRANT USAGE ON SCHEMA flowrules TO stats_loader;
GRANT SELECT ON flowrules.holds, flowrules.events, flowrules.settings, flowrules.connectors
    TO stats_loader;
GRANT EXECUTE ON FUNCTION flowrules.status, flowrules.preview_reset, flowrules.lost_bindings,
    flowrules.is_filesource, flowrules.attach, flowrules.detach, flowrules.pause, flowrules.resume,
    flowrules.set_mode, flowrules.set_grace, flowrules.sweep, flowrules.release,
    flowrules.prepare_draft, flowrules.draft_recovery TO stats_loader;
REVOKE EXECUTE ON FUNCTION flowrules.fields FROM PUBLIC;
CREATE VIEW story.dashboard AS
SELECT item, value FROM flowrules.status()
UNION ALL
SELECT state, count(*) FROM flowrules.holds GROUP BY state;

-- Each tenant is named after the state of its requirement. Their exclusions are kept.
SELECT story.dataflow(t), story.reset(t)
FROM unnest('{held, lapsed, aborted, returning, restored, disabling}'::text[]) t;
SELECT story.fields_return('restored'), story.fields_stay_away('held'),
       story.fields_stay_away('lapsed'), story.fields_stay_away('aborted', 'abort'),
       story.fields_stay_away('disabling', 'disableBinding'), story.dataflow('lifted');

SELECT story.tenant('gated'), story.file_source('gated');

-- A capture that Gate has yet to see: a restore that fired the rules would change it.
SELECT flowrules.set_mode('held/', 'observe', 'file_sources');
SELECT story.file_source('held');
SELECT flowrules.set_grace('', '0'), flowrules.set_grace('held/', '30 days');
SELECT count(*) FROM flowrules.sweep();
SELECT flowrules.set_mode('held/', NULL), flowrules.set_mode('other/', 'off');

SELECT story.fields_return('returning', rest => false), story.queue_reset('lifted');
INSERT INTO flowrules.connectors VALUES ('registry.example/source-files');
DELETE FROM flowrules.connectors WHERE image_name = 'ghcr.io/estuary/source-sftp';
SELECT flowrules.pause();

DO $$
BEGIN
    ASSERT ARRAY(SELECT DISTINCT state FROM flowrules.holds ORDER BY 1) @>
           '{aborted, held, kept, lapsed, restored, returning}', 'the seed lacks a state';
END
$$;
