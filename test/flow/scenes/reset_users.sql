\set shown_users :ECHO \set ECHO none
-- The words of resets.sql, and those for what people do around a reset.
\ir resets.sql
DO $$ BEGIN PERFORM story.tenant('other'), story.share('acme/', 'other/'); END $$;

-- For actions that have nothing to report.
CREATE PROCEDURE act(VARIADIC actions text[]) LANGUAGE sql AS '';

CREATE PROCEDURE rest() LANGUAGE sql AS 'SELECT story.rest()';

CREATE PROCEDURE pause() LANGUAGE sql AS 'SELECT flowrules.pause()';

CREATE PROCEDURE resume() LANGUAGE sql AS 'SELECT flowrules.resume()';

-- A sweep, committed, and the builds that it asks for.
CREATE PROCEDURE sweep()
LANGUAGE sql AS $$
	SELECT agent.transact('DO $do$ BEGIN PERFORM flowrules.sweep(); END $do$', current_user);
	SELECT story.rest();
$$;

CREATE FUNCTION in_sentences(words text) RETURNS text LANGUAGE sql
RETURN regexp_replace(story.without_ids(words), '(?<=[.:]) (?=[A-Z])', E'\n', 'g');

-- What a Test or a Save tells its user, be it a status or a refusal.
CREATE FUNCTION answer(draft text, dry_run boolean) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	outcome story.outcome;
BEGIN
	outcome := story.await(story.submit(draft, dry_run));
	RETURN in_sentences(concat_ws(E'\n', outcome.status, outcome.errors));
EXCEPTION WHEN check_violation OR invalid_parameter_value OR object_not_in_prerequisite_state
			   OR program_limit_exceeded THEN
	RETURN in_sentences(format(E'refused, %s\n%s', SQLSTATE, SQLERRM));
END
$$;

-- A Test, then a Save.  Raises unless the Test changes nothing, and answers as the Save does.
CREATE FUNCTION test_and_save(draft text DEFAULT 'draft') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	tested text;
	saved text;
	changes text;
BEGIN
	PERFORM story.snapshot('before the test');
	tested := answer(draft, dry_run => true);
	changes := string_agg(c::text, ', ') FROM story.changes('before the test') c;
	IF changes IS NOT NULL THEN
		RAISE 'the Test has changed %', changes;
	END IF;
	saved := answer(draft, dry_run => false);
	IF saved <> tested THEN
		RAISE 'the Test said "%", but the Save "%"', tested, saved;
	END IF;
	PERFORM story.rest();
	RETURN saved;
END
$$;

-- The same, for a draft that must publish.
CREATE PROCEDURE test_then_save(draft text DEFAULT 'draft')
LANGUAGE plpgsql AS $$
DECLARE
	answer text := test_and_save(draft);
BEGIN
	IF answer <> 'success' THEN
		RAISE '%', answer;
	END IF;
END
$$;

-- Saves the draft, runs a statement once the agent has validated it, and returns the answer.
CREATE PROCEDURE save_across(meanwhile text, save flowid DEFAULT story.submit(),
							 INOUT answer text DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	build integer := agent.load(save);
BEGIN
	PERFORM agent.validate(build);
	EXECUTE meanwhile;
	PERFORM agent.commit(build);
	answer := in_sentences(concat_ws(E'\n', status, errors)) FROM story.outcome(save);
END
$$;

-- An edit of acme/warehouse that concerns no binding, and whether it is in the build that runs.
CREATE PROCEDURE edit_host(draft text DEFAULT 'draft')
LANGUAGE sql AS $$
	CALL edit('{endpoint,connector,config}', '{"host":"new"}', draft);
$$;

CREATE VIEW running_config AS
SELECT built_spec #> '{config,config}' AS config
FROM live_specs WHERE catalog_name = 'acme/warehouse';

-- Drafts a second binding as a copy of the first, path and all, with another table.
CREATE PROCEDURE paste(source text DEFAULT 'acme/orders') LANGUAGE sql AS $$
	CALL edit('{bindings,1}', story.get(story.live('acme/warehouse'), '{bindings,0}'));
	CALL edit('{bindings,1,resource,table}', '"twin"');
	CALL edit('{bindings,1,source}', to_json(source));
$$;

-- The detail of a spec's latest history row, and whether any row quotes a text.
CREATE FUNCTION latest_word(spec text DEFAULT 'acme/warehouse') RETURNS text LANGUAGE sql
RETURN (SELECT in_sentences(detail) FROM story.history WHERE name = spec ORDER BY n DESC LIMIT 1);

CREATE FUNCTION history_quotes(words text, spec text DEFAULT 'acme/warehouse') RETURNS boolean
LANGUAGE sql
RETURN EXISTS (SELECT FROM story.history WHERE name = spec AND strpos(detail, words) > 0);

-- The summary without its earlier builds.  A row "WRONG" is also a build of any age that selects
-- tax_id, or that knows total and lacks its config.
CREATE VIEW ending AS
SELECT task, what, binding, facts
FROM (SELECT task, 'runs', resource,
			 concat_ws(', ', 'selects ' || array_to_string(selected, ' '), config,
					   'backfill ' || backfill)
	  FROM story.running WHERE selected IS NOT NULL
	  UNION ALL
	  SELECT * FROM summary WHERE what NOT LIKE 'build %'
	  UNION ALL
	  SELECT task, 'WRONG', resource, format('build %s selects %s', build, selected)
	  FROM story.builds
	  WHERE collection = 'acme/orders'
		AND ('tax_id' = ANY (selected) OR 'total' = ANY (selected) AND config IS NULL)
	 ) line (task, what, binding, facts);
\set ECHO :shown_users
