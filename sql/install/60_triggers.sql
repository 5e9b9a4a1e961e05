-- The triggers that attach() puts on the host's tables.

CREATE FUNCTION flowrules._remember() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_remember';
COMMENT ON FUNCTION flowrules._remember IS
	'Internal: notes a written row for a rule that runs later in the transaction';

CREATE FUNCTION flowrules._prepare() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_prepare';
COMMENT ON FUNCTION flowrules._prepare IS 'Internal: lifts entries from a submitted draft';

CREATE FUNCTION flowrules._undo() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_undo';
COMMENT ON FUNCTION flowrules._undo IS 'Internal: puts them back after a dry run or a failure';

CREATE FUNCTION flowrules._settle() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_settle';
COMMENT ON FUNCTION flowrules._settle IS 'Internal: opens, returns and closes holds at commit';

CREATE FUNCTION flowrules._gate() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_gate';
COMMENT ON FUNCTION flowrules._gate IS 'Internal: removes autoDiscover from a file source';

CREATE FUNCTION flowrules._keep() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_keep';
COMMENT ON FUNCTION flowrules._keep IS 'Internal: keeps the bindings that auto-discover dropped';

CREATE FUNCTION flowrules._review() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_review';
COMMENT ON FUNCTION flowrules._review IS
	'Internal: keeps the bindings that an interactive discover dropped from a draft';

/*
 * There is no BEFORE UPDATE trigger: one would make every update recompute the generated
 * columns, which reads the whole built spec.  BEFORE INSERT sees the agent's upsert.  And only
 * the agent sets last_build_id, so neither a migration nor an amendment queues a deferred event.
 */
CREATE VIEW flowrules._triggers AS
SELECT wanted.name, wanted.host_table,
	   format('CREATE %s TRIGGER %I %s ON public.%I %s FOR EACH ROW %s '
			  'EXECUTE FUNCTION flowrules.%s',
			  CASE WHEN deferred THEN 'CONSTRAINT' END, wanted.name, events, wanted.host_table,
			  CASE WHEN deferred THEN 'DEFERRABLE INITIALLY DEFERRED' END,
			  'WHEN (' || condition || ')', call) AS definition,
	   t.oid IS NOT NULL AS present,
	   coalesce(t.tgenabled IN ('O', 'A'), false) AS enabled
FROM (VALUES
	('flowrules_gate', 'live_specs', 'BEFORE INSERT', false,
	 $$NEW.spec_type = 'capture'$$, '_gate()'),
	('flowrules_capture_written', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', false,
	 $$NEW.spec_type = 'capture'$$, $$_remember('capture')$$),
	('flowrules_keep', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', true,
	 $$NEW.spec_type = 'capture'$$, '_keep()'),
	('flowrules_dataflow_written', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', false,
	 $$NEW.spec_type IS DISTINCT FROM 'capture'$$, $$_remember('dataflow')$$),
	('flowrules_settle', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', true,
	 $$NEW.spec_type IS DISTINCT FROM 'capture'$$, '_settle()'),
	('flowrules_prepare', 'publications', 'AFTER INSERT', false,
	 $$NEW.job_status ->> 'type' = 'queued'$$, '_prepare()'),
	('flowrules_published', 'publications', 'AFTER UPDATE OF job_status', false,
	 $$OLD.job_status ->> 'type' = 'queued' AND NEW.job_status ->> 'type' = 'success'
	   AND NOT NEW.dry_run$$, $$_remember('publication')$$),
	('flowrules_undo', 'publications', 'AFTER UPDATE OF job_status', false,
	 $$OLD.job_status ->> 'type' = 'queued' AND NEW.job_status ->> 'type' <> 'queued'
	   AND (NEW.dry_run OR NEW.job_status ->> 'type' <> 'success')$$, '_undo()'),
	('flowrules_draft_overwritten', 'draft_specs', 'AFTER UPDATE OF spec', false,
	 $$OLD.spec_type = 'capture'$$, $$_remember('draft')$$),
	('flowrules_review', 'discovers', 'AFTER UPDATE OF job_status', false,
	 $$OLD.job_status ->> 'type' = 'queued' AND NEW.job_status ->> 'type' = 'success'$$,
	 '_review()')
) wanted (name, host_table, events, deferred, condition, call)
LEFT JOIN (pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid
						JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = 'public')
	   ON t.tgname = wanted.name::name AND c.relname = wanted.host_table::name;
COMMENT ON VIEW flowrules._triggers IS 'Internal: the triggers of flowrules, and their state';

