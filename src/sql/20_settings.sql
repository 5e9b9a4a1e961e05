-- Modes, grace periods and the pause.

CREATE TABLE IF NOT EXISTS flowrules._settings (
	prefix text NOT NULL,
	rule text NOT NULL CHECK (rule IN ('resets', 'file_sources')),
	mode text CHECK (mode IN ('enforce', 'observe', 'off')),
	grace interval,
	PRIMARY KEY (prefix, rule)
);
COMMENT ON TABLE flowrules._settings IS 'Internal: the rows behind flowrules.settings';
SELECT pg_extension_config_dump('flowrules._settings', '');

CREATE OR REPLACE VIEW flowrules.settings AS
SELECT prefix, rule, mode, grace FROM flowrules._settings ORDER BY prefix, rule;
COMMENT ON VIEW flowrules.settings IS 'The modes and grace periods that are set; NULL inherits';

CREATE OR REPLACE FUNCTION flowrules._check_prefix(prefix text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	IF prefix IS NULL THEN
		RAISE null_value_not_allowed USING
			MESSAGE = 'prefix must not be null',
			HINT = 'The empty prefix covers every name.';
	END IF;
	-- A pattern such as acme/* would be accepted in silence, and cover nothing.
	IF prefix !~ '^(?!/)([-_./0-9A-Za-z]|[^[:ascii:]])*$' THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('no catalog name can start with "%s"', prefix),
			HINT = 'A prefix is plain text, such as acme/, and has no wildcards.';
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules._check_prefix IS 'Internal: refuses a prefix that covers no name';

CREATE OR REPLACE FUNCTION flowrules.set_mode(prefix text, mode text, rule text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	rules text[] := ARRAY['resets', 'file_sources'];
BEGIN
	PERFORM flowrules._check_prefix(prefix);
	IF mode NOT IN ('enforce', 'observe', 'off') THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('mode must be "enforce", "observe", "off" or null, not "%s"', mode),
			HINT = 'A null mode inherits that of a shorter prefix.';
	END IF;
	IF rule <> ALL (rules) THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('rule must be "resets", "file_sources" or null, not "%s"', rule),
			HINT = 'A null rule means both.';
	END IF;

	INSERT INTO flowrules._settings (prefix, rule, mode)
	SELECT prefix, chosen, mode FROM unnest(rules) chosen WHERE chosen = coalesce(rule, chosen)
	ON CONFLICT ON CONSTRAINT _settings_pkey DO UPDATE SET mode = excluded.mode;
	DELETE FROM flowrules._settings s WHERE s.mode IS NULL AND s.grace IS NULL;

	PERFORM flowrules._log_operator(prefix, 'mode_set', format('set %s to %s for prefix %L',
		coalesce('rule ' || rule, 'both rules'), coalesce(mode, 'inherit'), prefix));
	PERFORM flowrules._release_gates(unless_enforced => true);
END
$$;
COMMENT ON FUNCTION flowrules.set_mode IS
	'Sets a rule, or both, to enforce, observe or off for the tasks under a prefix';

-- Months, days and hours are added one by one, and every sum must be a valid timestamp.
CREATE OR REPLACE FUNCTION flowrules._is_duration(span interval)
RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN (SELECT bool_and(part BETWEEN '0' AND '100 years')
		FROM unnest(ARRAY[date_trunc('month', span), date_trunc('day', span), span]) part);
COMMENT ON FUNCTION flowrules._is_duration IS 'Internal: says whether an interval is of 0 to 100 years';

CREATE OR REPLACE FUNCTION flowrules.set_grace(prefix text, grace interval)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	PERFORM flowrules._check_prefix(prefix);
	IF NOT flowrules._is_duration(grace) THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('grace period must be from 0 to 100 years, or null, not "%s"', grace),
			HINT = 'A null grace period inherits that of a shorter prefix.';
	END IF;

	INSERT INTO flowrules._settings (prefix, rule, grace) VALUES (prefix, 'resets', grace)
	ON CONFLICT ON CONSTRAINT _settings_pkey DO UPDATE SET grace = excluded.grace;
	DELETE FROM flowrules._settings s WHERE s.mode IS NULL AND s.grace IS NULL;

	PERFORM flowrules._log_operator(prefix, 'grace_set', format(
		'set the grace period to %s for prefix %L', coalesce(grace::text, 'inherit'), prefix));
END
$$;
COMMENT ON FUNCTION flowrules.set_grace IS
	'Sets how long a required field may stay away, for the tasks under a prefix';

CREATE OR REPLACE FUNCTION flowrules._grace(task text)
RETURNS interval
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce((SELECT grace FROM flowrules._settings
					 WHERE grace IS NOT NULL AND starts_with(task, prefix)
					 ORDER BY length(prefix) DESC LIMIT 1), '72 hours');
END
$$;
COMMENT ON FUNCTION flowrules._grace IS 'Internal: the grace period of a task';

-- How an interval prints depends on the session, and shows its hours as a time of day.
CREATE OR REPLACE FUNCTION flowrules._in_words(span interval)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	unit text;
	count integer;
	words text;
BEGIN
	FOREACH unit IN ARRAY '{year, month, day, hour, minute, second}'::text[] LOOP
		count := trunc(date_part(unit, justify_hours(span)));
		CONTINUE WHEN count = 0;
		words := concat_ws(' ', words, count, unit || CASE WHEN count = 1 THEN '' ELSE 's' END);
	END LOOP;
	RETURN coalesce(words, '0 seconds');
END
$$;
COMMENT ON FUNCTION flowrules._in_words IS 'Internal: a length of time, for a sentence';

CREATE TABLE IF NOT EXISTS flowrules._pause (
	paused boolean PRIMARY KEY DEFAULT true CHECK (paused),
	since timestamptz NOT NULL DEFAULT clock_timestamp(),
	keeps_record boolean	-- Settle notes what the agent drops meanwhile
);
COMMENT ON TABLE flowrules._pause IS 'Internal: has a row while flowrules is paused';
SELECT pg_extension_config_dump('flowrules._pause', '');

CREATE OR REPLACE FUNCTION flowrules.pause()
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	INSERT INTO flowrules._pause (keeps_record) VALUES (true) ON CONFLICT DO NOTHING;
	IF FOUND THEN
		PERFORM flowrules._log_operator(NULL, 'paused', 'paused flowrules');
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules.pause IS 'Stops every edit of a spec or a draft, for all tenants';

-- Each commit that finds flowrules paused leaves its own notes, so there is nothing to wait for.
CREATE OR REPLACE FUNCTION flowrules.resume()
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	DELETE FROM flowrules._pause;
	IF FOUND THEN
		PERFORM flowrules._log_operator(NULL, 'resumed', 'resumed flowrules; the next sweep catches up');
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules.resume IS 'Ends a pause; the next sweep() catches up';
