\i test/flow/stock.sql
-- The test host keeps tenants apart, and comes in two variants.

SELECT story.tenant('acme'), story.tenant('other'), story.given('acme/orders', story.collection());
SELECT relname, rolname AS owner, rolsuper
FROM pg_class JOIN pg_roles r ON r.oid = relowner
WHERE relname IN ('live_specs', 'inferred_schemas') ORDER BY 1;

-- Users see only their own specs and drafts, and cannot use those of others.
SELECT story.draft_live('acme/orders');
SELECT email, story.as_user(email, 'SELECT count(*) FROM live_specs') AS live_specs,
       story.as_user(email, 'SELECT count(*) FROM draft_specs') AS draft_specs
FROM auth.users ORDER BY email;
SELECT story.as_user('owner@other.example',
                     format('INSERT INTO publications (draft_id) VALUES (%L)', story.draft_id()));
SELECT story.as_user('owner@acme.example', 'UPDATE live_specs SET spec = NULL');
SELECT story.as_user('owner@acme.example', 'TABLE internal.tasks');

-- They may draft any name, but not publish it.
SELECT story.open_draft('owner@other.example', 'foreign'),
       story.draft('acme/orders', story.collection(), 'foreign');
SELECT * FROM story.publish('foreign');

-- A job that is updated and stays queued gets a second task.
SELECT story.submit() AS queued \gset
UPDATE publications SET detail = 'edited' WHERE id = :'queued';

-- internal.user_roles finds its tables through the search path.
SET search_path = pg_catalog;
\set VERBOSITY sqlstate
SELECT * FROM internal.user_roles(gen_random_uuid());
RESET search_path;

\set shape 'SELECT attname FROM pg_attribute WHERE attrelid = ''publications''::regclass AND attnum > 0 ORDER BY attnum'
SELECT array_to_string(ARRAY(:shape), ' ') AS older;

\set variant newer
\i test/flow/stock.sql
SELECT array_to_string(ARRAY(:shape), ' ') AS newer;

-- There a bundle lets a user edit.
SELECT story.tenant('acme'), story.member('editor@acme.example', 'acme/', 'read', '{editor}');
SELECT story.open_draft('editor@acme.example'),
       story.draft('acme/b', story.collection('{in_b}')),
       story.draft('acme/a', story.collection('{in_a}')),
       story.draft('acme/warehouse',
                   story.materialization(ARRAY[story.reads('acme/b'), story.reads('acme/a')]));

-- A sealed draft fails if it is edited after it was submitted.
SELECT story.submit(sealed => true) AS sealed \gset
SELECT story.edit('acme/warehouse', '{bindings,0,backfill}', '1');
SELECT * FROM story.await(:'sealed');
SELECT * FROM story.publish(sealed => true);

-- Built bindings refer to their collections by index.
TABLE story.running;
SELECT binding -> 'collectionIndex' AS index, binding -> 'collection' AS copy
FROM live_specs, json_array_elements(built_spec -> 'bindings') binding;

-- An editor passes along role grants as an admin does.
SELECT story.tenant('other'), story.share('other/', 'acme/', 'admin'),
       story.open_draft('editor@acme.example'), story.draft('other/c', story.collection()),
       (story.publish()).status;

-- Only the older agent cuts an image's name at a port, and leaves a tag in before a digest.
SELECT image, agent.image_name(image, naive => true) AS older, agent.image_name(image) AS newer
FROM unnest('{host:5000/x:v1, x/y:v1@sha256:0}'::text[]) image;
