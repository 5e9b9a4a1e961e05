-- What a tenant can reach through Flow's API, which serves schema public as role authenticated.
-- Each object serves only the specs that its caller may edit.

\echo Use "CREATE EXTENSION flowrules_api" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

/*
 * Checks that the caller may edit these specs, and tells the log who is asking.  Another tenant's
 * name gets the same answer as one that does not exist.
 */
CREATE OR REPLACE FUNCTION flowrules._api_admit(names text[], VARIADIC types text[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	caller uuid := flowrules._auth_uid();
	prefixes text[] := flowrules._editable_prefixes(caller);
	name text;
BEGIN
	FOREACH name IN ARRAY coalesce(names, '{NULL}') LOOP
		IF (name ^@ ANY (prefixes) AND flowrules._live_type(name) = ANY (types)) IS NOT TRUE THEN
			RAISE undefined_object USING MESSAGE = format('there is no %s "%s" that you may edit',
														  array_to_string(types, ' or '), name);
		END IF;
	END LOOP;
	PERFORM set_config('flowrules_api.caller', flowrules._user_name(caller), true);
END
$$;
COMMENT ON FUNCTION flowrules._api_admit IS 'Internal: checks the caller of flowrules_api';

-- The command that refusals and history lines name.  An apostrophe would end the shell's quotes.
CREATE OR REPLACE FUNCTION flowrules._api_command(function text, materialization text, field text,
												  collection text)
RETURNS text
LANGUAGE sql
RETURN format($$flowctl raw rpc --function flowrules_%s --body '%s'$$, function,
			  replace(json_strip_nulls(json_build_object('materialization', materialization,
														 'field', field,
														 'collection', collection))::text,
					  $$'$$, $$\u0027$$));
COMMENT ON FUNCTION flowrules._api_command IS 'Internal: how a tenant calls flowrules_api';

CREATE OR REPLACE FUNCTION flowrules._api_holds()
RETURNS TABLE (materialization text, resource_path text[], collection text, kind text, field text,
			   config json, state text, held_at timestamptz, due_at timestamptz,
			   closed_at timestamptz, next_step text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT materialization, resource_path, collection, kind, field, config, state, held_at, due_at,
		   closed_at, next_step
	FROM flowrules._editable_prefixes(flowrules._auth_uid()) prefixes, flowrules.holds
	WHERE coalesce(materialization, collection) ^@ ANY (prefixes)
	ORDER BY id
$$;
COMMENT ON FUNCTION flowrules._api_holds IS 'Internal: the rows of public.flowrules_holds';

CREATE OR REPLACE VIEW public.flowrules_holds AS SELECT * FROM flowrules._api_holds();
COMMENT ON VIEW public.flowrules_holds IS
	'The entries of your specs whose fields a reset took away, and what happens to each next';

CREATE OR REPLACE FUNCTION public.flowrules_preview_reset(collections text[])
RETURNS TABLE (materialization text, binding text[], collection text, kind text, field text,
			   outcome text, detail text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT flowrules._api_admit(collections, 'collection', 'capture');
	SELECT p.*
	FROM flowrules._editable_prefixes(flowrules._auth_uid()) prefixes,
		 flowrules.preview_reset(collections) p
	WHERE coalesce(p.materialization, p.collection) ^@ ANY (prefixes)
	  AND coalesce(p.collection, p.materialization) ^@ ANY (prefixes);
$$;
COMMENT ON FUNCTION public.flowrules_preview_reset IS
	'Lists what resetting these collections, or a capture''s, would do to your tasks';

CREATE OR REPLACE FUNCTION public.flowrules_accept_reset(materialization text, valid_for interval DEFAULT '1 day')
RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT flowrules._api_admit(ARRAY[materialization], 'materialization');
	SELECT flowrules.accept_reset(materialization, valid_for);
$$;
COMMENT ON FUNCTION public.flowrules_accept_reset IS
	'Lets one reset backfill the bindings of your materialization whose policy is abort';

CREATE OR REPLACE FUNCTION public.flowrules_release(materialization text, field text DEFAULT NULL,
													collection text DEFAULT NULL)
RETURNS integer
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT flowrules._api_admit(ARRAY[materialization], 'materialization', 'collection');
	SELECT flowrules.release(materialization, field, collection);
$$;
COMMENT ON FUNCTION public.flowrules_release IS
	'Gives up the held requirements of your materialization, or the entries of one field';

CREATE OR REPLACE FUNCTION public.flowrules_exclude_field(materialization text, collection text,
														  field text)
RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT flowrules._api_admit(ARRAY[materialization], 'materialization');
	SELECT flowrules.exclude_field(materialization, collection, field);
$$;
COMMENT ON FUNCTION public.flowrules_exclude_field IS
	'Excludes a field that the collection does not have yet from your materialization''s tables';

-- Whatever the database's default privileges are, these are for role authenticated alone.
DO $$
DECLARE
	grantees text := (
		SELECT concat_ws(', ', 'PUBLIC', string_agg(DISTINCT quote_ident(r.rolname), ', '))
		FROM pg_default_acl, aclexplode(defaclacl) acl
		JOIN pg_roles r ON r.oid = acl.grantee AND NOT r.rolsuper);
BEGIN
	EXECUTE format('REVOKE ALL ON public.flowrules_holds FROM %s', grantees);
	EXECUTE format('REVOKE ALL ON FUNCTION flowrules._api_admit, flowrules._api_command,
		flowrules._api_holds, public.flowrules_preview_reset, public.flowrules_accept_reset,
		public.flowrules_release, public.flowrules_exclude_field FROM %s', grantees);
END
$$;
GRANT SELECT ON public.flowrules_holds TO authenticated;
GRANT EXECUTE ON FUNCTION flowrules._api_holds, public.flowrules_preview_reset,
	public.flowrules_accept_reset, public.flowrules_release, public.flowrules_exclude_field
	TO authenticated;
