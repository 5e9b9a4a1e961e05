\i test/flow/scenes/resets.sql
-- The agent's connections live long, and most of the time our tables are nearly empty.  Plans that
-- were made then must serve for a large reset: no step may read them once for each entry.
CREATE FUNCTION operate(statement text) RETURNS text LANGUAGE sql
RETURN agent.transact(statement, current_user);

SELECT count(operate(format('ALTER TABLE %s SET (autovacuum_enabled = off)', oid::regclass))) > 0 AS unattended
FROM pg_class WHERE relnamespace = 'flowrules'::regnamespace AND relkind = 'r';

CREATE FUNCTION rows_read() RETURNS bigint LANGUAGE sql AS $$
	SELECT operate('SELECT pg_stat_force_next_flush()'), pg_stat_clear_snapshot();
	SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0))
	FROM pg_stat_user_tables WHERE relid = ANY ('{flowrules._holds, flowrules.events}'::regclass[]);
$$;

CREATE FUNCTION names(prefix text, count integer) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT prefix || n FROM generate_series(1, count) n);

-- $1 stands for the collections, and $2 for the required fields.
CREATE VIEW steps (position, step, statement) AS VALUES
	(1, 'a dry run', $$SELECT count(story.draft_reset(name)) FROM unnest($1) name; SELECT story.test()$$),
	(2, 'the reset', $$CALL save()$$),
	(3, 'schemas without the fields', $$SELECT story.infer(name) FROM unnest($1) name; SELECT story.rest()$$),
	(4, 'a sweep that applies the policy', $$SELECT operate('SELECT count(*) FROM flowrules.sweep()')$$),
	(5, 'a sweep that prunes',
	 $$SELECT operate('SET LOCAL flowrules.event_retention = 0; SELECT count(*) FROM flowrules.sweep()')$$),
	(6, 'the return', $$SELECT story.infer(name, $2) FROM unnest($1) name; SELECT story.rest()$$),
	(7, 'a release', $$SELECT operate('SELECT count(flowrules.release(catalog_name, ''x1'')) FROM live_specs
									   WHERE spec_type = ''materialization''')$$),
	(8, 'builds without the released',
	 $$SELECT story.touch(catalog_name) FROM live_specs WHERE spec_type = 'materialization'$$);

CREATE PROCEDURE crowd() LANGUAGE sql AS $$
	INSERT INTO flowrules._holds (materialization, collection, resource, resource_path, kind, field,
								  spelling, state, dormant, closed_at, policy_stands)
	SELECT name, name, '{}', '{}', 'require', 'f', '"f"', 'superseded', false, 'infinity', false
	FROM unnest(names('other/', 5000)) name;
	ANALYZE flowrules._holds;
$$;

-- Takes readers through the steps.  Each has this many requirements, and as many exclusions, on
-- each collection.
CREATE FUNCTION play(readers integer DEFAULT 1, collections integer DEFAULT 1, fields integer DEFAULT 1,
					 crowded boolean DEFAULT false)
RETURNS TABLE (step text, holds text, reads_few_rows boolean) LANGUAGE plpgsql AS $$
DECLARE
	sources text[] := names('acme/c', collections);
	required text[] := names('r', fields);
	excluded text[] := names('x', fields);
	require json := (SELECT json_object_agg(field, '{}'::json) FROM unnest(required) field);
	model json := story.materialization(ARRAY(SELECT story.reads(s, require, excluded) FROM unnest(sources) s));
	statement text;
	before bigint;
BEGIN
	CALL start_afresh();
	PERFORM operate('CALL crowd()') WHERE crowded;
	PERFORM story.draft(name, story.collection()) FROM unnest(sources) name;
	CALL save();
	PERFORM story.infer(name, required || excluded) FROM unnest(sources) name;
	PERFORM story.rest();
	PERFORM story.draft(name, model) FROM unnest(names('acme/reader', readers)) name;
	CALL save();

	FOR step, statement IN SELECT s.step, s.statement FROM steps s ORDER BY position LOOP
		before := rows_read();
		EXECUTE statement USING sources, required;
		reads_few_rows := (rows_read() - before) / (2.0 * readers * collections * fields) <= 20;
		holds := operate($q$SELECT string_agg(count || ' ' || state, ', ' ORDER BY state)
							FROM (SELECT state, count(*) FROM flowrules.holds GROUP BY 1) states$q$);
		RETURN NEXT;
	END LOOP;
END
$$;

-- Every plan is made, and made again for tables of a few rows.
SELECT operate($$SELECT flowrules.set_grace('', '0')$$);
SELECT count(*) AS steps FROM play();
VACUUM ANALYZE;
SELECT count(*) AS steps FROM play();

SELECT * FROM play(fields => 200);
SELECT rows_read() > 400 AS rows_are_counted;

-- Nor may a step read what belongs to others, when the statistics say that no hold is open.
SELECT * FROM play(readers => 60, crowded => true);
SELECT * FROM play(collections => 60, crowded => true);
