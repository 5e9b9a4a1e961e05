-- The triggers that attach() puts on the host's tables.

CREATE FUNCTION flowrules._note_write() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_note_write';
COMMENT ON FUNCTION flowrules._note_write IS 'Internal: notes a written spec, for Settle and Keep';

CREATE FUNCTION flowrules._note_draft() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_note_draft';
COMMENT ON FUNCTION flowrules._note_draft IS 'Internal: notes an overwritten capture, for Review';

CREATE FUNCTION flowrules._prepare() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_prepare';
COMMENT ON FUNCTION flowrules._prepare IS 'Internal: lifts entries from a submitted draft';

CREATE FUNCTION flowrules._end_publication() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_end_publication';
COMMENT ON FUNCTION flowrules._end_publication IS
	'Internal: notes a commit for Settle, or puts lifted entries back after any other ending';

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
 *
 * The triggers in a commit have no WHEN clause, which every statement would have to compile.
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
	('flowrules_gate', 'live_specs', 'BEFORE INSERT', false, NULL, '_gate()'),
	('flowrules_note_write', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id, spec', false,
	 NULL, '_note_write()'),
	('flowrules_keep', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', true, NULL,
	 '_keep()'),
	('flowrules_settle', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', true, NULL,
	 '_settle()'),
	('flowrules_prepare', 'publications', 'AFTER INSERT', false,
	 $$NEW.job_status ->> 'type' = 'queued'$$, '_prepare()'),
	('flowrules_end_publication', 'publications', 'AFTER UPDATE OF job_status', false, NULL,
	 '_end_publication()'),
	('flowrules_note_draft', 'draft_specs', 'AFTER UPDATE OF spec', false,
	 $$NEW.spec_type = 'capture'$$, '_note_draft()'),
	('flowrules_review', 'discovers', 'AFTER UPDATE OF job_status', false,
	 $$OLD.job_status ->> 'type' = 'queued' AND NEW.job_status ->> 'type' = 'success'$$,
	 '_review()')
) wanted (name, host_table, events, deferred, condition, call)
LEFT JOIN (pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid
						JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = 'public')
	   ON t.tgname = wanted.name::name AND c.relname = wanted.host_table::name;
COMMENT ON VIEW flowrules._triggers IS 'Internal: the triggers of flowrules, and their state';

