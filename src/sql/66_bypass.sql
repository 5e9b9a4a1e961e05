-- The last resort on a server that lacks the library.  Nothing here may call a C function of ours.

-- What a paused Settle falls back on.  A cast of spec_type could run the host's code; format() cannot.
CREATE OR REPLACE FUNCTION flowrules._keep_model() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	type text := format('%s', NEW.spec_type);
	is_collection boolean := type = 'collection';
BEGIN
	IF type NOT IN ('collection', 'materialization') OR
	   (OLD.spec::text, OLD.journal_template_name) IS NOT DISTINCT FROM
	   (NEW.spec::text, NEW.journal_template_name) THEN
		RETURN NULL;
	END IF;

	INSERT INTO flowrules._behind (materialization, is_collection, spec, built_spec, journals)
	VALUES (NEW.catalog_name, is_collection, OLD.spec, CASE WHEN is_collection THEN OLD.built_spec END,
			OLD.journal_template_name);
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION flowrules._keep_model IS 'Internal: keeps a spec from before the agent''s write';

CREATE OR REPLACE FUNCTION flowrules.bypass()
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	PERFORM flowrules.pause();
	PERFORM flowrules._lock_host('ACCESS EXCLUSIVE');
	PERFORM flowrules._drop_triggers();

	CREATE TRIGGER flowrules_keep_model AFTER INSERT OR UPDATE OF last_build_id ON public.live_specs
	FOR EACH ROW EXECUTE FUNCTION flowrules._keep_model();
	PERFORM flowrules._log_operator(NULL, 'bypassed', 'bypassed the library; attach() ends that');
END
$$;
COMMENT ON FUNCTION flowrules.bypass IS
	'Pauses flowrules on a server that lacks its library; attach() and resume() end that';
