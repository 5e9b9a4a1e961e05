\set variant newer
\i test/flow/concurrency/load.sql
-- Prepare copies a reader into a draft only for a user who may edit it.  On the newer host a
-- bundle can give that right.

CALL race.dataflow();
SELECT story.member('editor@acme.example', 'acme/', 'read', '{editor}'),
       story.member('admin@acme.example', 'acme/', 'read', '{admin}'),
       story.member('writer@acme.example', 'acme/', 'write', '{viewer, writer}');

-- The partner's admin edits acme through a bundle of a role grant.
SELECT story.tenant('partner'), story.share('acme/', 'partner/');
UPDATE role_grants SET bundles = '{editor}' WHERE (subject_role, object_role) = ('partner/', 'acme/');

-- The rival's materialization reads acme/orders, and its groupBy would block a reset.  Another
-- only requires a field.  Nobody at acme may see either.
SELECT story.tenant('rival'), story.share('acme/', 'rival/');
SELECT story.infer('acme/orders', '{shop!}', forget => false), story.rest() > 0 AS rests;
SELECT story.given('rival/lake', race.lake('orders')),
       story.given('rival/secret', story.materialization(
           ARRAY[story.reads('acme/orders', group_by => '{shop}')]));

CREATE FUNCTION try_reset(email text, OUT prepared_draft text, OUT status text)
LANGUAGE plpgsql AS $$
DECLARE
    publication macaddr8;
BEGIN
    PERFORM story.open_draft(email), story.draft_reset('acme/orders');
    publication := story.submit(dry_run => true);
    prepared_draft := story.as_user(email,
        $q$SELECT string_agg(catalog_name, ', ' ORDER BY catalog_name) FROM draft_specs$q$);
    status := (story.await(publication)).status;
END
$$;

SELECT email, r.* FROM auth.users, try_reset(email) r WHERE email NOT LIKE 'support@%' ORDER BY email;

-- When acme's own reader blocks the reset, the errors name that one alone.
SELECT story.given('acme/grouped', story.live('rival/secret')),
       story.open_draft('editor@acme.example'), story.draft_reset('acme/orders');
SELECT * FROM story.publish();

-- The reset then holds the rival's entries too.  Nobody at acme can read of that.
SELECT story.draft('acme/grouped', NULL), story.publish();
SELECT task, require, exclude, holds FROM race.orders;
SELECT email, story.as_user(email, $$
    SELECT string_agg(catalog_name, ', ' ORDER BY catalog_name)
    FROM publication_specs p JOIN live_specs l ON l.id = live_spec_id
    WHERE p.detail LIKE '%flowrules%'$$) AS explanations
FROM unnest('{editor@acme.example, owner@rival.example}'::text[]) email;
