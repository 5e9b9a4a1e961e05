\set variant newer
\i test/flow/scenes/resets.sql
-- On a host with bundles, a reset is prepared for those whom Flow lets edit the reader, and no others.

CALL scene();
SELECT story.tenant('parent'), story.share('acme/', 'parent/', 'admin'),
	   story.tenant('hop'), story.share('parent/', 'hop/'),
	   story.tenant('far'), story.share('parent/', 'far/'),
	   story.member('team@parent.example', 'parent/team/'),
	   story.member('editor@parent.example', 'parent/', 'read', '{editor}'),
	   story.member('viewer@parent.example', 'parent/', 'read', '{viewer}'),
	   story.member('writer@acme.example', 'acme/', 'write') \gset
UPDATE role_grants SET bundles = '{admin}' WHERE (subject_role, object_role) = ('hop/', 'parent/');

CREATE FUNCTION is_prepared_for(email text) RETURNS boolean LANGUAGE sql AS $$
	SELECT story.open_draft(email), story.draft_reset('acme/orders'), story.submit(dry_run => true);
	SELECT story.drafted('acme/warehouse') IS NOT NULL;
$$;
SELECT email, is_prepared_for(email) FROM auth.users WHERE email NOT LIKE 'support@%' ORDER BY 1;
