\i test/flow/scenes/reset_users.sql
-- The owner of the host's tables is no superuser.  No code of theirs runs as one through flowrules.
CREATE EXTENSION flowrules_api;

CREATE TABLE seen (way text, role name);
GRANT ALL ON seen TO PUBLIC;
SET ROLE flow_owner;
CREATE FUNCTION public.note(way text) RETURNS boolean LANGUAGE sql AS $$
	INSERT INTO public.seen VALUES (way, current_user) RETURNING true
$$;
CREATE FUNCTION public.on_amend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM public.note('a trigger');
	EXECUTE TG_ARGV[0];
	RETURN NULL;
END
$$;
RESET ROLE;

-- The host's trigger runs this statement during a sweep that applies a policy.
CREATE PROCEDURE plant(statement text) LANGUAGE plpgsql AS $$
BEGIN
	CALL scene_on_hold('abort');
	CALL infer('{note}');
	EXECUTE format('CREATE TRIGGER on_amend AFTER UPDATE OF spec ON live_specs
					FOR EACH ROW EXECUTE FUNCTION on_amend(%L)', statement);
END
$$;
SELECT flowrules.set_grace('', '0') \gset

-- A setting is taken back.
CALL plant('SET search_path = planted, public');
CALL flowrules.run_sweep();
SHOW search_path;
SELECT state FROM holds WHERE field = 'total';
DROP TRIGGER on_amend ON live_specs;

-- A cursor that would run at the commit is refused, and so is a temporary object.
CALL plant($$DECLARE later CURSOR WITH HOLD FOR SELECT public.note('a held cursor')$$);
CALL flowrules.run_sweep();
TABLE reasons;
DROP TRIGGER on_amend ON live_specs;

CALL plant($$CREATE TEMPORARY VIEW live_specs AS SELECT public.note('a temporary view')$$);
CALL flowrules.run_sweep();
TABLE reasons;
DROP TRIGGER on_amend ON live_specs;

-- A cast, in each function that needs a spec's type.
SET ROLE flow_owner;
CREATE FUNCTION public.type_text(t catalog_spec_type) RETURNS text LANGUAGE sql AS $$
	SELECT format('%s', t) WHERE public.note('a cast')
$$;
CREATE CAST (catalog_spec_type AS text) WITH FUNCTION public.type_text;
RESET ROLE;

SELECT set_config('request.jwt.claim.sub', story.user_id('owner@acme.example')::text, false) AS who \gset
SET ROLE authenticated;
SELECT flowrules_accept_reset('acme/warehouse'), flowrules_exclude_field('acme/warehouse', 'acme/orders', 'iban'),
	   flowrules_release('acme/warehouse', 'total'),
	   (SELECT count(*) FROM flowrules_preview_reset('{acme/orders}')) AS previewed,
	   (SELECT count(*) FROM flowrules_holds) AS holds;
RESET ROLE;
SELECT flowrules.pause(), flowrules.resume(), (SELECT count(*) > 0 FROM flowrules.status()) AS status,
	   (SELECT count(*) FROM flowrules.lost_bindings()) AS lost;
SELECT flowrules.detach(force => true), flowrules.attach(), flowrules.bypass();
SET ROLE flow_owner;
UPDATE live_specs SET last_build_id = internal.id_generator(), spec = '{}';
RESET ROLE;

SELECT DISTINCT role FROM seen;
