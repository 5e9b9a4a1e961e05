-- Putting the triggers on the host, and taking them off.

/*
 * Everything that wants a table queues behind a waiting lock request.  So wait in short spells,
 * each far below the deadlock timeout, and let the queue drain between them.
 */
CREATE OR REPLACE FUNCTION flowrules._lock_tables(tables text, lock_mode text)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	own_timeout text := current_setting('lock_timeout');
	patience interval := coalesce(nullif(own_timeout, '0'), '5s');
	deadline timestamptz := clock_timestamp() + patience;
BEGIN
	WHILE tables IS NOT NULL LOOP
		BEGIN
			PERFORM set_config('lock_timeout', '100ms', true);
			EXECUTE format('LOCK TABLE %s IN %s MODE', tables, lock_mode);
			PERFORM set_config('lock_timeout', own_timeout, true);
			RETURN;
		EXCEPTION WHEN lock_not_available THEN
			IF clock_timestamp() >= deadline THEN
				RAISE lock_not_available USING
					MESSAGE = 'could not lock the host''s tables',
					DETAIL = format('Other transactions are using one of %s.', tables),
					HINT = 'Try again, or set lock_timeout to keep trying for longer.';
			END IF;
		END;
		PERFORM pg_sleep(0.1);
	END LOOP;
END
$$;
COMMENT ON FUNCTION flowrules._lock_tables IS
	'Internal: locks a list of tables, without holding up others for long';

CREATE OR REPLACE FUNCTION flowrules._lock_host(lock_mode text)
RETURNS void
LANGUAGE sql
RETURN flowrules._lock_tables(
	(SELECT string_agg(DISTINCT format('public.%I', host_table), ', ') FROM flowrules._triggers
	 WHERE to_regclass(format('public.%I', host_table)) IS NOT NULL), lock_mode);
COMMENT ON FUNCTION flowrules._lock_host IS 'Internal: locks the tables that carry the triggers';

/*
 * A file that was pulled during a hold may be published while flowrules is not attached.  Flow
 * then ignores the entries under "held", and no hold would bring a sweep to them.
 */
CREATE OR REPLACE FUNCTION flowrules._note_unknown_held()
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO flowrules._behind (materialization, is_collection)
	SELECT catalog_name, false FROM public.live_specs
	WHERE spec_type = 'materialization' AND strpos(spec::text, '"held"') > 0
	  AND NOT EXISTS (SELECT FROM flowrules._holds
					  WHERE materialization = catalog_name AND closed_at IS NULL);
END
$$;
COMMENT ON FUNCTION flowrules._note_unknown_held IS
	'Internal: leaves to the next sweep the tasks that have held entries and no hold';

CREATE OR REPLACE FUNCTION flowrules._attach()
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	problems text := (SELECT string_agg(problem, '; ' ORDER BY problem COLLATE "C")
					  FROM flowrules._host_problems() problem);
	converted boolean;
	t record;
BEGIN
	IF problems IS NOT NULL THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = format('flowrules cannot attach to this database: %s', problems);
	END IF;
	converted := flowrules._convert();
	IF NOT EXISTS (SELECT FROM flowrules._triggers WHERE state <> 'attached') THEN
		RETURN converted;
	END IF;

	-- This reads every materialization, so it comes before the lock.
	PERFORM flowrules._note_unknown_held();

	-- Only dropping a trigger has to keep readers out.
	PERFORM flowrules._lock_host(
		CASE WHEN EXISTS (SELECT FROM flowrules._triggers WHERE state IN ('outdated', 'obsolete'))
			 THEN 'ACCESS EXCLUSIVE' ELSE 'SHARE ROW EXCLUSIVE' END);
	FOR t IN SELECT * FROM flowrules._triggers LOOP
		IF t.state IN ('outdated', 'obsolete') THEN
			EXECUTE format('DROP TRIGGER %I ON public.%I', t.name, t.host_table);
		END IF;
		IF t.state IN ('outdated', 'missing') THEN
			EXECUTE t.definition;
			EXECUTE format('COMMENT ON TRIGGER %I ON public.%I IS %L', t.name, t.host_table, t.comment);
		ELSIF t.state = 'disabled' THEN
			EXECUTE format('ALTER TABLE public.%I ENABLE TRIGGER %I', t.host_table, t.name);
		END IF;
	END LOOP;
	INSERT INTO flowrules._sweeps VALUES (clock_timestamp(), true);
	RETURN true;
END
$$;
COMMENT ON FUNCTION flowrules._attach IS
	'Internal: checks the host and makes the triggers this release''s; says whether any needed it';

CREATE OR REPLACE FUNCTION flowrules.attach()
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF flowrules._attach() THEN
		PERFORM flowrules._log_operator(NULL, 'attached', 'attached the triggers');
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules.attach IS
	'Checks the host''s shape, and adds or renews the triggers';

CREATE OR REPLACE FUNCTION flowrules._check_no_waiting_holds()
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	waiting bigint := (SELECT count(*) FROM flowrules._waiting_holds);
BEGIN
	IF waiting > 0 THEN
		RAISE object_in_use USING
			MESSAGE = 'cannot detach flowrules while holds are open',
			DETAIL = format('Holds that still wait for something: %s.', waiting),
			HINT = 'Wait for them to close, or use detach(force => true) to put their entries back.';
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules._check_no_waiting_holds IS 'Internal: refuses while a hold waits';

CREATE OR REPLACE FUNCTION flowrules._drop_triggers()
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	attached record;
BEGIN
	FOR attached IN SELECT * FROM flowrules._triggers WHERE state <> 'missing' LOOP
		EXECUTE format('DROP TRIGGER %I ON public.%I', attached.name, attached.host_table);
	END LOOP;
	RETURN FOUND;
END
$$;
COMMENT ON FUNCTION flowrules._drop_triggers IS 'Internal: drops the triggers; says whether there were any';

CREATE OR REPLACE FUNCTION flowrules.detach(force boolean DEFAULT false)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	-- A snapshot from before the lock could miss a hold.
	IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
		RAISE invalid_transaction_state USING
			MESSAGE = 'flowrules.detach() must run at isolation level READ COMMITTED';
	END IF;
	IF force IS NOT TRUE THEN
		PERFORM flowrules._check_no_waiting_holds();
	END IF;

	PERFORM flowrules._lock_host('ACCESS EXCLUSIVE');
	PERFORM flowrules._finish_pending_work();
	IF force IS NOT TRUE THEN
		PERFORM flowrules._check_no_waiting_holds();
	END IF;
	PERFORM flowrules._give_up_holds();
	PERFORM flowrules._release_gates();

	IF flowrules._drop_triggers() THEN
		PERFORM flowrules._log_operator(NULL, 'detached', 'detached the triggers');
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules.detach IS
	'Removes the triggers; refuses while holds wait, unless forced to put their entries back';
