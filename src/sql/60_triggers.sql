-- The triggers that attach() puts on the host's tables.

CREATE OR REPLACE FUNCTION flowrules._note_write() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_note_write_0_3';
COMMENT ON FUNCTION flowrules._note_write IS 'Internal: notes a written spec, for Settle and Keep';

CREATE OR REPLACE FUNCTION flowrules._note_draft() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_note_draft_0_3';
COMMENT ON FUNCTION flowrules._note_draft IS 'Internal: notes an overwritten spec, for Review';

CREATE OR REPLACE FUNCTION flowrules._prepare() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_prepare_0_3';
COMMENT ON FUNCTION flowrules._prepare IS 'Internal: places the entries of a submitted draft';

CREATE OR REPLACE FUNCTION flowrules._prepare_staged() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_prepare_staged_0_3';
COMMENT ON FUNCTION flowrules._prepare_staged IS
	'Internal: places the entries of a draft that is about to be sealed';

CREATE OR REPLACE FUNCTION flowrules._end_publication() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_end_publication_0_3';
COMMENT ON FUNCTION flowrules._end_publication IS
	'Internal: notes a commit for Settle, or gives the draft back after any other ending';

CREATE OR REPLACE FUNCTION flowrules._settle() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_settle_0_3';
COMMENT ON FUNCTION flowrules._settle IS 'Internal: runs Keep and Settle at commit';

CREATE OR REPLACE FUNCTION flowrules._review() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_review_0_3';
COMMENT ON FUNCTION flowrules._review IS
	'Internal: keeps the bindings that an interactive discover dropped from a draft';

/*
 * live_specs has no BEFORE UPDATE trigger: one would make every update recompute the generated
 * columns, which reads the whole built spec.  And only
 * the agent sets last_build_id, so neither a migration nor an amendment queues a deferred event.
 *
 * The triggers in a commit have no WHEN clause, which every statement would have to compile.
 */
CREATE OR REPLACE VIEW flowrules._wanted_triggers AS
SELECT name, host_table,
	   concat_ws(' ', 'CREATE', CASE WHEN deferred THEN 'CONSTRAINT' END, 'TRIGGER', name, events,
				 'ON public.' || host_table,
				 CASE WHEN deferred THEN 'DEFERRABLE INITIALLY DEFERRED' END, 'FOR EACH ROW',
				 'WHEN (' || condition || ')', 'EXECUTE FUNCTION flowrules.' || call) AS definition
FROM (VALUES
	('flowrules_hold_gate', 'controller_jobs', 'BEFORE UPDATE OF status', false, NULL, '_hold_gate()'),
	('flowrules_note_write', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', false,
	 NULL, '_note_write()'),
	('flowrules_settle', 'live_specs', 'AFTER INSERT OR UPDATE OF last_build_id', true, NULL,
	 '_settle()'),
	('flowrules_prepare', 'publications', 'AFTER INSERT', false,
	 $$NEW.job_status ->> 'type' = 'queued'$$, '_prepare()'),
	('flowrules_prepare_staged', 'drafts', 'AFTER UPDATE OF updated_at', true, NULL,
	 '_prepare_staged()'),
	('flowrules_end_publication', 'publications', 'AFTER UPDATE OF job_status', false, NULL,
	 '_end_publication()'),
	('flowrules_note_draft', 'draft_specs', 'AFTER UPDATE OF spec', false,
	 $$NEW.spec_type IN ('capture', 'collection')$$, '_note_draft()'),
	('flowrules_review', 'discovers', 'AFTER UPDATE OF job_status', false,
	 $$OLD.job_status ->> 'type' = 'queued' AND NEW.job_status ->> 'type' = 'success'$$,
	 '_review()')
) wanted (name, host_table, events, deferred, condition, call);
COMMENT ON VIEW flowrules._wanted_triggers IS 'Internal: the triggers that this release needs';

/*
 * How the server prints a trigger depends on its version and on the host's types.  So each
 * trigger's comment quotes the statement that made it, and a dump carries that along.
 */
CREATE OR REPLACE VIEW flowrules._triggers AS
SELECT name, host_table, wanted.definition, wanted.comment,
	   CASE WHEN wanted.name IS NULL THEN 'obsolete'
			WHEN present.name IS NULL THEN 'missing'
			WHEN present.comment IS DISTINCT FROM wanted.comment THEN 'outdated'
			WHEN present.tgenabled NOT IN ('O', 'A') THEN 'disabled'
			ELSE 'attached'
	   END AS state
FROM (SELECT *, 'Part of flowrules; flowrules.detach() removes it. Made by: ' || definition AS comment
	  FROM flowrules._wanted_triggers) wanted
FULL JOIN (SELECT t.tgname::text COLLATE "default" AS name,
				  c.relname::text COLLATE "default" AS host_table, t.tgenabled,
				  obj_description(t.oid, 'pg_trigger') AS comment
		   FROM pg_trigger t
		   JOIN pg_class c ON c.oid = t.tgrelid
		   JOIN pg_proc p ON p.oid = t.tgfoid
		   WHERE c.relnamespace = to_regnamespace('public') AND t.tgparentid = 0
			 AND p.pronamespace = to_regnamespace('flowrules')) present USING (name, host_table);
COMMENT ON VIEW flowrules._triggers IS
	'Internal: the triggers that flowrules needs or has, and the state of each';
