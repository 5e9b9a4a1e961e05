\i test/flow/scenes/resets.sql
-- flowrules_api, for the owner of a collection, a tenant who reads it, and a stranger.
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO flow_owner;
CREATE EXTENSION flowrules_api;
CALL scene(ARRAY[orders('abort')]);
CALL add_source();
SELECT story.tenant('beta'), story.tenant('gamma'), story.share('acme/', 'beta/');
CALL add_reader('beta/lake', story.reads('acme/orders', require => '{"tax_id": {}, "total": {}}'));

CREATE PROCEDURE sign_in(tenant text) LANGUAGE sql AS $$
	SELECT set_config('role', 'none', false);
	SELECT set_config('request.jwt.claim.sub',
					  coalesce(story.user_id('owner@' || tenant || '.example')::text, ''), false),
		   set_config('role', 'authenticated', false);
$$;

CREATE FUNCTION answer(call text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE 'SELECT * FROM ' || call;
	RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ': ' || SQLERRM;
END
$$;

CREATE VIEW attempts WITH (security_invoker) AS
SELECT answer(format(call, name))
FROM unnest(ARRAY['flowrules_preview_reset(ARRAY[%L])', 'flowrules_accept_reset(%L)',
				  'flowrules_accept_reset(%L, ''0'')', 'flowrules_release(%L)']) call,
	 unnest('{acme/orders, acme/warehouse, acme/nowhere}'::text[]) name;
GRANT SELECT ON attempts TO authenticated;

-- The owner previews a reset by the capture's name, and learns nothing of the other reader.
CALL sign_in('acme');
SELECT materialization, field, outcome FROM flowrules_preview_reset('{acme/source}');
RESET ROLE;

-- The refusal names the way out, which its reader can take.
CALL draft_reset();
SELECT status FROM story.publish();
SELECT replace(detail, '. ', E'.\n') AS detail FROM draft_errors WHERE scope LIKE 'flow://collection/%';
CALL sign_in('acme');
SELECT flowrules_accept_reset('acme/warehouse');
RESET ROLE;
CALL save();
SELECT detail FROM flowrules.events WHERE action = 'consent';

-- Each sees their own holds, and nobody else any.
CALL sign_in('acme');
SELECT materialization, kind, field, config, state, next_step FROM flowrules_holds;
RESET ROLE;
CALL sign_in('beta');
SELECT materialization, kind, field, state FROM flowrules_holds;
RESET ROLE;
CALL sign_in('gamma');
SELECT count(*) FROM flowrules_holds;
RESET ROLE;

-- A name that is not theirs is like one that does not exist, for the reader, the stranger and a
-- caller who has not signed in.  Nothing changes.
SELECT story.snapshot(), max(id) AS latest FROM flowrules.events \gset
CALL sign_in('beta');
TABLE attempts;
SELECT array_agg(answer) AS answers FROM attempts \gset
RESET ROLE;
CALL sign_in('gamma');
SELECT array_agg(answer)::text = :'answers' AS stranger_gets_the_same FROM attempts;
RESET ROLE;
CALL sign_in('nobody');
SELECT array_agg(answer)::text = :'answers' AS so_does_nobody, (SELECT count(*) FROM flowrules_holds) AS holds
FROM attempts;
SELECT answer(call) FROM unnest(ARRAY['flowrules_preview_reset(NULL)', 'flowrules_release(NULL)',
									  'flowrules.holds', 'flowrules._api_holds()']) call;
RESET ROLE;
SELECT * FROM story.changes();
SELECT count(*) AS events FROM flowrules.events WHERE id > :latest;

-- The history tells the owner how to give an entry up, and then who did.
SELECT substring(detail FROM 'To give it up[^\n]*') AS line FROM story.history
WHERE name = 'beta/lake' AND detail LIKE '%To give it up%';
CALL sign_in('beta');
SELECT flowrules_release('beta/lake', 'total');
SELECT field, state FROM flowrules_holds;
RESET ROLE;
SELECT replace(detail, '. ', E'.\n') AS detail FROM flowrules.events WHERE action = 'released';

-- No field name can break out of the command's quotes.
CALL scene(ARRAY[story.reads('acme/orders', require => $${"it's \"x\"": {}}$$)], ARRAY[$$it's "x"$$]);
CALL reset();
SELECT substring(detail FROM 'flowctl.*') AS command FROM flowrules.events WHERE action = 'held';

-- No other role has a right, and the extension goes without a trace.
SELECT has_function_privilege('flow_owner', 'flowrules_release(text, text, text)', 'EXECUTE') AS by_default;
DROP EXTENSION flowrules_api;
SELECT count(*) AS left_behind FROM pg_proc WHERE proname ~ '^(flowrules_|_api_)';
