\set variant newer
\i test/flow/stock.sql
-- What the newer variant does differently: its flowctl, its policies and its grants.

SELECT story.tenant('acme');
CREATE FUNCTION file(require json DEFAULT NULL, exclude text[] DEFAULT NULL, policy text DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN story.materialization(ARRAY[story.reads('acme/orders', require, exclude, policy => policy)]);
CREATE PROCEDURE scene(policy text DEFAULT NULL) LANGUAGE sql AS $$
    SELECT story.start_over(), story.given('acme/orders', story.collection('{line!}')),
           story.infer('acme/orders', '{total, tax_id, note:null}'), story.rest(),
           story.given('acme/warehouse', file(exclude => '{tax_id}', policy => policy));
$$;

-- Staging is the agent's own transaction, which writes the specs and then the draft's row.
CALL scene();
CREATE TABLE writes (relation name, who name, transaction xid8);
GRANT INSERT ON writes TO PUBLIC;
CREATE FUNCTION note_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO writes VALUES (TG_TABLE_NAME, current_user, pg_current_xact_id());
    RETURN NULL;
END
$$;
CREATE TRIGGER note AFTER INSERT ON draft_specs FOR EACH ROW EXECUTE FUNCTION note_write();
CREATE TRIGGER note AFTER UPDATE ON drafts FOR EACH ROW EXECUTE FUNCTION note_write();
SELECT story.stage(json_build_object('acme/orders', story.collection(), 'acme/warehouse', file())),
       story.stage('acme/warehouse', file(), expect_pub_id => (agent.live('acme/warehouse')).last_pub_id);
SELECT relation, who, dense_rank() OVER (ORDER BY transaction) AS transaction FROM writes;
TABLE story.drafts;
SELECT story.discard();

-- The check on the user's machine knows the collection's fields, but has no connector.
SELECT label, story.flowctl_check('acme/warehouse', model) FROM (VALUES
    ('present', file('{"total": {}}')),
    ('missing', file('{"typo": {}}')),
    ('null only', file('{"note": {}}'))) f (label, model);
SELECT * FROM story.flowctl_publish('acme/warehouse', file('{"typo": {}}'));
SELECT * FROM story.flowctl_publish('acme/warehouse', file('{"note": {}}'));

-- Beside a reset, an exclusion passes only with the live path.
SELECT story.put(story.live('acme/orders'), '{reset}', 'true') AS reset \gset
SELECT * FROM story.flowctl_publish(json_build_object(
    'acme/orders', :'reset'::json, 'acme/warehouse', file(exclude => '{tax_id}')));
SELECT * FROM story.flowctl_publish(json_build_object(
    'acme/orders', :'reset'::json, 'acme/warehouse', story.live('acme/warehouse')));
SELECT draft_content_hash IS NOT NULL AS sealed, (SELECT count(*) FROM drafts) AS drafts
FROM publications ORDER BY id DESC LIMIT 1;

-- At a reset every policy but abort backfills. A raised counter permits a change of key.
CREATE FUNCTION reset_under(policy text, key json, counter json,
                            OUT outcome text, OUT backfill integer)
LANGUAGE sql AS $$
    CALL scene(policy);
    SELECT story.draft_reset('acme/orders'), story.edit('acme/orders', '{key}', key),
           story.edit('acme/warehouse', '{bindings,0,backfill}', counter), story.publish();
    SELECT coalesce(story.errors_of(story.draft_id()), 'success'), (SELECT backfill FROM story.running);
$$;
CREATE VIEW policies AS
SELECT unnest('{abort, backfill, disableBinding, disableTask}'::text[]) AS policy;
SELECT * FROM policies, reset_under(policy, '["/id"]', '0');
SELECT * FROM policies, reset_under(policy, '["/line"]', '1');

-- Who may edit acme/, which has made parent/ its admin.
SELECT story.tenant('parent'), story.share('acme/', 'parent/', 'admin'),
       story.member('team-admin@parent.example', 'parent/team/'),
       story.member('editor@parent.example', 'parent/', 'read', '{editor}'),
       story.member('writer@parent.example', 'parent/', 'write'),
       story.tenant('hop'), story.share('parent/', 'hop/'),
       story.tenant('viewer'), story.share('parent/', 'viewer/') \gset
UPDATE role_grants SET bundles = '{admin}' WHERE (subject_role, object_role) = ('hop/', 'parent/');
SELECT email, 'acme/warehouse' ^@ ANY (agent.editable_prefixes(id)) AS may_edit
FROM auth.users ORDER BY email;
