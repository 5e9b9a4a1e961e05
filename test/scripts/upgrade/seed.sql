-- What must outlive an update, a pg_upgrade or a restore: a row in every table of the extension.
-- It also runs under an earlier commit's extension, so it uses only the public interface.

\ir ../../flow/stock.sql
\ir ../../flow/scenes/operator.sql
CREATE EXTENSION flowrules;

-- Each tenant is named after the state of its requirement. Their exclusions are kept.
SELECT story.dataflow(t), story.reset(t)
FROM unnest('{held, lapsed, aborted, returning, restored, disabling}'::text[]) t;
SELECT story.fields_return('restored'), story.fields_stay_away('held'),
       story.fields_stay_away('lapsed'), story.fields_stay_away('aborted', 'abort'),
       story.fields_stay_away('disabling', 'disableBinding'), story.dataflow('lifted');

-- A capture that Gate has yet to see: a restore that fired the rules would change it.
SELECT flowrules.set_mode('held/', 'observe', 'file_sources'), story.file_source('held');
SELECT flowrules.set_grace('', '0'), flowrules.set_grace('held/', '30 days');
SELECT count(*) FROM flowrules.sweep();
SELECT flowrules.set_mode('held/', NULL), flowrules.set_mode('other/', 'off');

SELECT story.fields_return('returning', rest => false), story.queue_reset('lifted');
INSERT INTO flowrules.connectors VALUES ('registry.example/source-files');
DELETE FROM flowrules.connectors WHERE image_name = 'ghcr.io/estuary/source-sftp';
SELECT flowrules.pause();

DO $$
BEGIN
    ASSERT ARRAY(SELECT DISTINCT state FROM flowrules.holds ORDER BY 1) =
           '{aborted, held, kept, lapsed, restored, returning}', 'the seed lacks a state';
END
$$;
