-- What must outlive an update, a pg_upgrade or a restore: a row in every table of the extension.
-- It also runs under an earlier commit's extension, so it uses only the public interface.

\ir ../../flow/stock.sql
\ir ../../flow/scenes/operator.sql
\ir discovers_seed.sql

-- The extension's objects must not get these privileges, whichever script creates them.
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO authenticated;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO authenticated;
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO authenticated;
CREATE EXTENSION flowrules;
SELECT format('CREATE EXTENSION %I', name) FROM pg_available_extensions WHERE name = 'flowrules_api' \gexec
SELECT story.seed_discovers();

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
FROM unnest('{held, lapsed, aborted, returning, restored, disabling, touched}'::text[]) t;
SELECT story.fields_return('restored'), story.fields_stay_away('held'),
       story.fields_stay_away('lapsed'), story.fields_stay_away('aborted', 'abort'),
       story.fields_stay_away('disabling', 'disableBinding'), story.dataflow('lifted');

-- These have yet to be reset: by a draft that has the reader, and by one that commits in the pause.
SELECT story.dataflow('drafted'), story.dataflow('committed', fields => story.order_fields() || '{remark}');
SELECT story.given('committed/orders',
                   story.put(story.live('committed/orders'), '{projections}', '{"note": "/remark"}'));

-- Only an earlier release lets such settings through, and they must not reach a live spec.
SELECT story.dataflow('nul'), story.edit('nul/warehouse', '{bindings,0,fields,require,total}',
                                         '{"DDL": "\u0000"}', 'nul'), story.reset('nul')
FROM pg_extension WHERE extname = 'flowrules' AND extversion IN ('0.1.0', '0.2.0');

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
SELECT story.draft_live('drafted/warehouse', 'drafted'), story.queue_reset('drafted');
SELECT story.queue_reset('committed') AS committed \gset

SELECT flowrules.pause();
SELECT story.await(:'committed'), story.touch('touched/warehouse');

DO $$
BEGIN
    ASSERT ARRAY(SELECT DISTINCT state FROM flowrules.holds ORDER BY 1) @>
           '{aborted, held, kept, lapsed, restored, returning}', 'the seed lacks a state';
END
$$;
