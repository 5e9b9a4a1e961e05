-- What flowrules costs under load, counted in rows, locks and transaction ids.
\i test/flow/flowrules.sql
\i test/flow/scenes/bulk.sql
SELECT story.tenant('acme'), story.tenant('other');

CREATE VIEW states AS SELECT state, count(*) FROM flowrules.holds GROUP BY 1 ORDER BY 1;
CREATE VIEW actions AS SELECT action, count(*) FROM flowrules.events GROUP BY 1 ORDER BY 1;

CREATE FUNCTION rows_read(statement text, VARIADIC tables regclass[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	total text := 'SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0))
				   FROM pg_stat_xact_user_tables WHERE relid = ANY ($1)';
	before bigint;
	after bigint;
BEGIN
	EXECUTE total INTO before USING tables;
	EXECUTE statement;
	SET CONSTRAINTS ALL IMMEDIATE;
	EXECUTE total INTO after USING tables;
	RETURN after - before;
END
$$;

-- How many transaction ids this transaction has taken for itself and its subtransactions.
CREATE TABLE probe (n integer);
CREATE FUNCTION next_xid() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	xid bigint;
BEGIN
	INSERT INTO probe VALUES (1) RETURNING xmin::text INTO xid;
	RETURN xid;
EXCEPTION WHEN division_by_zero THEN
	RETURN NULL;
END
$$;

-- The schemas of one draft share a budget.  Past it they are left to the agent, but an ordinary
-- one that comes last is still served.
CALL bulk.collections('acme', 12, 2);
CALL bulk.readers('acme/m', 1, 'acme', 12, 1);
CALL bulk.draft('acme', 12);
CALL bulk.nest_schemas();
UPDATE draft_specs SET spec = (left(bulk.model(2, 1)::text, -1) || ',"reset":true}')::json
WHERE catalog_name = 'acme/c12';
SELECT spec::text AS written FROM live_specs WHERE catalog_name = 'acme/m1' \gset
CALL bulk.submit(dry_run => true);
SELECT action, string_agg(substr(collection, 6), ' ' ORDER BY id) AS collections
FROM flowrules.events WHERE collection IS NOT NULL GROUP BY 1 ORDER BY 1;
SELECT DISTINCT substring(detail FROM 'predicted: (.*)') AS why FROM flowrules.events WHERE action = 'declined';
CALL bulk.finish('buildFailed');
SELECT (SELECT count(*) FROM draft_specs) AS drafted, spec::text = :'written' AS untouched
FROM live_specs WHERE catalog_name = 'acme/m1';

-- Mode off predicts nothing.
TRUNCATE flowrules.events;
SELECT flowrules.set_mode('', 'off');
CALL bulk.submit(dry_run => true);
CALL bulk.finish('buildFailed');
TABLE actions;

-- Submitting an ordinary draft reads no grant, and takes no lock of the draft.
CALL bulk.empty();
CALL bulk.tenants(300);
CALL bulk.collections('acme', 1, 2);
CALL bulk.readers('acme/m', 1, 'acme', 1, 1);
CALL bulk.draft('acme', 1, resets => false);
SELECT story.draft_live('acme/m1', 'ordinary');
ANALYZE;
SELECT rows_read('CALL bulk.submit()', 'role_grants', 'user_grants') AS grants_read,
	   rows_read($$CALL bulk.submit('ordinary')$$, 'role_grants', 'user_grants') AS for_a_task;
SELECT count(*) AS locked FROM draft_specs WHERE xmax <> 0;

-- A reset reads few, even for a support user, and however many publications the host has.
CALL bulk.empty();
CALL bulk.old_publications(20000);
CALL bulk.collections('acme', 1, 2);
CALL bulk.readers('acme/m', 1, 'acme', 1, 1);
CALL bulk.draft('acme', 1);
UPDATE drafts SET user_id = story.user_id('support@estuary.dev');
ANALYZE;
SELECT rows_read('CALL bulk.submit()', 'role_grants', 'publications') < 20 AS prepare_reads_few,
	   rows_read($$CALL bulk.finish('buildFailed')$$, 'role_grants', 'publications') < 20 AS undo_reads_few,
	   rows_read('SELECT flowrules.sweep()', 'publications') < 20 AS sweep_reads_few;
CALL bulk.submit();
SELECT rows_read('CALL bulk.commit_reset()', 'publications') < 20 AS commit_reads_few;
TABLE states;

-- The returns of many tables share one history row until the task is built.
CALL bulk.empty();
CALL bulk.collections('acme', 30, 2);
CALL bulk.readers('acme/m', 1, 'acme', 30, 2);
CALL bulk.draft('acme', 30);
CALL bulk.submit();
CALL bulk.commit_reset();
SELECT count(*) AS before FROM publication_specs WHERE spec_type = 'materialization' \gset
CALL bulk.infer_each('acme', 30, 2);
SELECT count(*) - :before AS history_rows FROM publication_specs WHERE spec_type = 'materialization';
TABLE states;

-- A sweep after a pause reads each hold a few times, and not once for each table.
CALL bulk.empty();
CALL bulk.collections('acme', 100, 2);
CALL bulk.readers('acme/m', 1, 'acme', 100, 2);
CALL bulk.draft('acme', 100);
CALL bulk.submit();
CALL bulk.commit_reset();
SELECT flowrules.pause();
CALL bulk.infer_each('acme', 100, 2);
SELECT flowrules.resume();
ANALYZE;
BEGIN;
SET LOCAL enable_seqscan = off;
SELECT rows_read('SELECT flowrules.sweep()', 'flowrules._holds') / 200 <= 10 AS reads_few;
COMMIT;
TABLE states;

-- Nor does a reset or a sweep read every edge for each table, when all edges lead to one task.
CALL bulk.empty();
CALL bulk.collections('acme', 1000, 2);
ANALYZE;
CALL bulk.readers('acme/m', 1, 'acme', 1000, 1);
CALL bulk.draft('acme', 1000);
CALL bulk.submit();
ANALYZE;
SELECT rows_read('CALL bulk.commit_reset()', 'live_spec_flows') / 1000 <= 10 AS reset_reads_few;
SELECT flowrules.pause();
CALL bulk.infer_each('acme', 1000, 2);
SELECT flowrules.resume();
SELECT rows_read('SELECT flowrules.sweep()', 'live_spec_flows') / 1000 <= 10 AS sweep_reads_few;
TABLE states;

-- A sweep with nothing to do for a hundred holders locks none of them.
CALL bulk.empty();
CALL bulk.collections('acme', 1, 3);
CALL bulk.readers('other/m', 100, 'acme', 1, 1, 1);
CALL bulk.infer('acme/c1', NULL);
TABLE states;
BEGIN;
SELECT next_xid() AS xid \gset
SELECT count(*) AS events FROM flowrules.sweep();
SELECT next_xid() - :xid - 1 AS subtransactions_with_ids;
COMMIT;

-- Nor does a commit of their collection that changes nothing for them.
CALL bulk.infer('acme/c1', 0);
BEGIN;
SELECT next_xid() AS xid \gset
CALL bulk.infer('acme/c1', 0);
SET CONSTRAINTS ALL IMMEDIATE;
SELECT next_xid() - :xid - 1 AS subtransactions_with_ids;
COMMIT;

-- run_sweep() commits after each task, and prunes in batches.
SELECT flowrules.set_grace('', '0');
INSERT INTO flowrules.events (at, action, detail)
SELECT now() - interval '1 year', 'lifted', '' FROM generate_series(1, 25000);
CREATE TABLE batches (xact xid8, pruned bigint);
CREATE FUNCTION note_batch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO public.batches SELECT pg_current_xact_id(), count(*) FROM gone;
	RETURN NULL;
END
$$;
CREATE TRIGGER note_batch AFTER DELETE ON flowrules.events REFERENCING OLD TABLE AS gone
EXECUTE FUNCTION note_batch();
CALL flowrules.run_sweep();
SELECT count(*) AS lapsed, count(DISTINCT xact) AS transactions FROM flowrules.events WHERE action = 'lapsed';
SELECT array_agg(pruned ORDER BY xact) AS pruned, count(DISTINCT xact) AS transactions FROM batches;
BEGIN;
CALL flowrules.run_sweep();
ROLLBACK;

-- A collection's commit takes on only so many readers.  The next sweep does the same for the rest.
CALL bulk.empty();
CALL bulk.collections('acme', 1, 2);
CALL bulk.readers('other/m', 1100, 'acme', 1, 1, 1);
ANALYZE;
CALL bulk.infer('acme/c1', NULL);
TABLE actions;
CALL flowrules.run_sweep();
TABLE states;

-- A migration that rewrites every spec leaves flowrules nothing to remember.
CALL bulk.empty();
CALL bulk.collections('acme', 5000, 12);
BEGIN;
UPDATE live_specs SET spec = spec;
SELECT total_bytes < 100000 AS remembers_nothing FROM pg_backend_memory_contexts
WHERE name = 'TopTransactionContext';
ROLLBACK;
