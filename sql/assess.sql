\i test/flow/scenes/file_sources.sql
-- docs/assess.sql tells the operator of a stock host what is exposed, and what is lost already.
\set ECHO none
\i test/flow/scenes/spellings.sql
\set assess `cat docs/assess.sql`
CREATE VIEW assess AS :assess
\set ECHO all
CREATE VIEW found AS
SELECT catalog_name, risk, collection, field,
       regexp_replace(regexp_replace(detail, '\d{4}-.* UTC', 'TIME'), ' If the collection has the field.*', '') AS detail
FROM assess;
\pset format unaligned
SET jit = off;

-- The file runs as it is, read-only, for a role that is no superuser.
BEGIN READ ONLY;
SET LOCAL ROLE flow_owner;
\set ECHO none
\i docs/assess.sql
\set ECHO all
COMMIT;

-- At risk is what only inference knows: not a key, a declared field, or a field of Flow's own.
SELECT story.given('acme/orders', story.put(story.collection('{note, card/brand}'), '{writeSchema,$defs}',
           '{"T": {"allOf": [{"properties": {"region": {"type": "string"}}}]}}')),
       story.edit('acme/orders', '{writeSchema,$ref}', '"#/$defs/T"'), (story.publish()).status,
       story.infer('acme/orders', '{total:number, ssn, note, region, card/brand, card/pan}'), story.rest(),
       story.edit('acme/orders', '{projections}',
                  '{"Amount": "/total", "Pan": {"location": "/card/pan"}, "Memo": "/note"}'), (story.publish()).status,
       story.given('acme/fixed', story.collection('{a, b, c}', inferred => false, projections => '{"C": "/c"}'));
SELECT story.given('acme/db', story.materialization(ARRAY[
    story.reads('acme/orders', '{"id": {}, "total": {}, "Amount": {}, "Memo": {}, "region": {}}',
                '{ssn, card/pan, card/brand, flow_published_at}'),
    story.reads('acme/fixed', '{"a": {}}', '{b}')], config => '{"x": "odd"}')),
       story.given('acme/idle', story.materialization(ARRAY[story.reads('acme/orders', NULL, '{ssn}', disable => true)]));

-- Hand-written bindings are at risk. Roots, tables and the bindings of other connectors are not.
SELECT count(story.given(name, model)) AS published FROM (VALUES
    ('acme/risk/auto', s3(image => 'ghcr.io/estuary/source-s3:v2@sha256:00')),
    ('acme/risk/manual', s3(ARRAY[story.writes('acme/x', 'bucket/'), story.writes('acme/y', 'bucket/y/')], NULL)),
    ('acme/risk/batch', story.capture('source-postgres-batch', ARRAY[story.polls('acme/x'), story.polls('acme/y', 'SELECT 1')])),
    ('acme/safe/root', s3(ARRAY[story.writes('acme/x', 'bucket/')])),
    ('acme/safe/url', story.capture('source-http-file', ARRAY[story.writes('acme/x', 'a.csv')],
                                    config => '{"url": "https://files.example/a.csv"}')),
    ('acme/safe/pg', s3(image => 'source-postgres'))) v (name, model);
TABLE found;

-- The tables of 2024 have a template. They are not at risk once they have outlived an auto-discover.
SELECT story.source_has('acme/older/sql', '{orders}'),
       (story.discover('acme/older/sql', connector => 'ghcr.io/estuary/source-mysql-batch:2024', config => '{}')).status,
       (story.publish()).status;
SELECT count(*) AS at_risk FROM found WHERE catalog_name = 'acme/older/sql';
SELECT turns('acme/older/sql', 1);
SELECT count(*) AS at_risk FROM found WHERE catalog_name = 'acme/older/sql';

-- Resets lose renames. One user had removed theirs, and one puts it back.
SELECT story.given(name, story.collection()), story.infer(name, '{total, tax}'), story.rest() >= 0 AS rested,
       story.edit(name, '{projections}', '{"Sum": "/total", "Vat": {"location": "/tax"}, "Key": "/id"}'), (story.publish()).status
FROM unnest('{acme/rename/lost, acme/rename/removed, acme/rename/back}'::text[]) name;
SELECT story.edit('acme/rename/removed', '{projections}', NULL), (story.publish()).status;
SELECT story.draft_reset(name), (story.publish()).status, story.infer(name, '{total, tax}'), story.rest() >= 0 AS rested
FROM unnest('{acme/rename/lost, acme/rename/removed, acme/rename/back}'::text[]) name;
SELECT story.edit('acme/rename/back', '{projections,Sum}', '"/total"'), (story.publish()).status;
SELECT * FROM found WHERE catalog_name ^@ 'acme/rename/';

-- Resets lose exclusions. One user had removed theirs, one puts it back, one does so and then
-- removes it, one mends only one of two bindings, and one deletes the task and makes it anew.
CREATE FUNCTION hides(fields text[], recommended json DEFAULT 'true') RETURNS json
RETURN story.materialization(ARRAY[story.reads('acme/people', exclude => fields, recommended => recommended)]);
SELECT story.given('acme/people', story.collection()),
       story.infer('acme/people', '{ssn, dob, home/zip, "a of\"b", x😀}'), story.rest();
SELECT count(story.given('acme/hide/' || name, model)) AS published FROM (VALUES
    ('lost', hides('{ssn, dob, "a of\"b"}')), ('parent', hides('{home/zip}', '1')), ('bare', hides('{ssn, flow_document}', 'false')),
    ('removed', hides('{ssn}')), ('back', hides('{ssn, x😀}')), ('undone', hides('{ssn}')),
    ('reborn', hides('{ssn}')), ('deleted', hides('{ssn}')),
    ('twins', story.materialization(ARRAY[story.reads('acme/people', exclude => '{ssn}'),
                                          story.reads('acme/people', exclude => '{ssn}', into_table => 'copy')]))) v (name, model);
SELECT story.edit('acme/hide/removed', '{bindings,0,fields,exclude}', NULL), (story.publish()).status,
       story.draft_reset('acme/people'), (story.publish()).status, story.rest() >= 0 AS rested,
       story.infer('acme/people', '{ssn, home/zip, "a of\"b", x😀}'), story.rest() >= 0 AS rested;
SELECT story.edit('acme/hide/back', '{bindings,0,fields,exclude}', '["ssn", "x\ud83d\ude00"]'),
       story.edit('acme/hide/undone', '{bindings,0,fields,exclude}', '["ssn"]'),
       story.edit('acme/hide/twins', '{bindings,0,fields,exclude}', '["ssn"]'),
       story.draft('acme/hide/reborn', NULL), story.draft('acme/hide/deleted', NULL), (story.publish()).status,
       story.edit('acme/hide/undone', '{bindings,0,fields,exclude}', NULL), (story.publish()).status,
       story.given('acme/hide/reborn', hides(NULL));
SELECT * FROM found WHERE catalog_name ^@ 'acme/hide/';

-- Each comes with the call that puts it back.
SELECT substring(detail FROM 'If the collection.*') AS remedy FROM assess WHERE catalog_name = 'acme/hide/lost';

-- A newer Flow keeps a build's collections apart from its bindings.
UPDATE agent.settings SET linked_collections = true;
SELECT story.touch('acme/hide/lost');
SELECT built_spec -> 'linkedCollections' IS NOT NULL AS linked, field, f.detail
FROM found f JOIN live_specs USING (catalog_name) WHERE catalog_name = 'acme/hide/lost';

-- Auto-discovers lose bindings. Not lost are a user's removal, even one that poses as a discover's,
-- a binding that came back, a dropped table, and what was lost under another connector or in a past life.
SELECT count(story.given('acme/drop/' || name, model)) AS published FROM (VALUES
    ('lost', s3()), ('sftp', sftp()), ('pruned', s3()), ('mended', s3()), ('again', s3()), ('reborn', s3()),
    ('switched', s3(image => 'source-postgres')),
    ('batch', story.capture('source-postgres-batch', '{}', '{}')))
    v (name, model);
SELECT story.source_has('acme/drop/batch', '{dropped}'), turns('acme/drop/batch', 1), story.source_has('acme/drop/batch', '{}'),
       story.edit('acme/drop/batch', '{bindings,1}', story.polls('acme/x')),
       story.edit('acme/drop/batch', '{bindings,2}', story.polls('acme/y', 'SELECT 1')), (story.publish()).status;
SELECT story.edit('acme/drop/pruned', '{bindings,0}', NULL),
       (story.publish(detail => 'auto-discover changes (0 added, 0 modified, 1 removed)')).status;
SELECT turns(catalog_name, 1), count(*) FROM live_specs WHERE catalog_name ^@ 'acme/drop/' GROUP BY 1;
SELECT story.given('acme/drop/mended', s3(auto_discover => NULL)), story.given('acme/drop/mended', s3('{}', NULL)),
       story.given('acme/drop/again', s3(ARRAY[story.writes('acme/y', 'bucket/a=x/')])), turns('acme/drop/again', 1),
       story.draft('acme/drop/reborn', NULL), (story.publish()).status,
       story.given('acme/drop/reborn', s3('{}', NULL)), story.given('acme/drop/switched', s3('{}', NULL));

-- Lone bindings: two roots that followed their config, and two that were written by hand.
SELECT story.given(name, story.capture(image, ARRAY(SELECT story.writes('acme/x', stream) WHERE stream <> ''),
                                       '{"addNewBindings":true}', config => old::json)),
       CASE WHEN stream = '' THEN turns(name, 1) END AS found,
       story.edit(name, '{endpoint,connector,config}', new::json), (story.publish()).status, turns(name, 1)
FROM (VALUES
    ('acme/drop/moved', 'source-s3', 'b/old/', '{"bucket":"b","prefix":"old/"}', '{"bucket":"b","prefix":"new/"}'),
    ('acme/drop/found', 'source-http-file', '', '{}', '{"url":"new"}'),
    ('acme/drop/narrow', 'source-s3', 'b/old-eu/', '{"bucket":"b","prefix":"old"}', '{"bucket":"b","prefix":"old","key":"2"}'),
    ('acme/drop/wide', 'source-s3', 'b/', '{"bucket":"b","prefix":"old/"}', '{"bucket":"b","prefix":"old/","key":"2"}'))
    v (name, image, stream, old, new);
SELECT * FROM found WHERE catalog_name ^@ 'acme/drop/';

-- Losses come first.
SELECT risk, count(*) FROM (SELECT risk, row_number() OVER () AS n FROM assess) r GROUP BY 1 ORDER BY min(n);

-- From here on every stored model and build is rewritten, and the findings must stay the same.
CREATE TABLE clean AS TABLE found;
CREATE VIEW differences AS
(SELECT 'new' AS change, * FROM found EXCEPT ALL SELECT 'new', * FROM clean) UNION ALL
(SELECT 'gone', * FROM clean EXCEPT ALL SELECT 'gone', * FROM found) ORDER BY 1, 2, 3, 4, 5;
CREATE FUNCTION differences_after(rewrite text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    differing bigint;
BEGIN
    EXECUTE format('UPDATE publication_specs SET spec = %s WHERE spec IS NOT NULL', format(rewrite, 'spec'));
    EXECUTE format('UPDATE live_specs SET spec = %s, built_spec = CASE WHEN spec_type = ''materialization'' THEN %s END
                    WHERE spec IS NOT NULL', format(rewrite, 'spec'), format(rewrite, 'built_spec'));
    differing := count(*) FROM differences;
    RAISE 'undo' USING ERRCODE = 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
    RETURN differing;
END
$$;
CREATE FUNCTION with_member(doc json, value text) RETURNS json
RETURN ('{"x":' || value || ',' || substr(ltrim(doc::text), 2))::json;

SELECT style, differences_after(format('variety.spell(with_member(%%s, ''"odd"''), %L)', s))
FROM variety.styles s ORDER BY position;
SELECT spelling, differences_after(rewrite) FROM (VALUES
    ('include', $$replace(%s::text, '"require"', '"include"')::json$$),
    ('source object', $$regexp_replace(%s::text, '"source":("[^"]*")', '"source":{"name":\1}', 'g')::json$$),
    ('escaped projections', $$replace(%s::text, '"projections"', '"pro\u006Aections"')::json$$),
    ('escaped reference', $$replace(replace(%s::text, '"$ref"', '"\u0024ref"'), 'flow://', 'flow:\/\/')::json$$),
    ('backslashes', $$with_member(%s, '["\\u0000", "\\\u0000", "\\ud800\udc00", "\uD800\uD800\uDC00\uDC00", "\\P"]')$$),
    ('brackets in strings', $$with_member(%s, '"\"' || repeat('[{', 3000) || '\\"')$$),
    ('a change, to compare', $$replace(%s::text, '"exclude"', '"exclude\u0000"')::json$$)) v (spelling, rewrite);

-- Nesting that was stored under a larger stack than the query gets.
BEGIN;
UPDATE live_specs SET spec = with_member(spec, repeat('[{"]":', 2000) || '"\"}"' || repeat('}]', 2000))
WHERE catalog_name IN ('acme/db', 'acme/orders', 'acme/risk/auto');
SET LOCAL max_stack_depth = '200kB';
TABLE differences;
SELECT spec -> 'x' IS NULL AS unguarded FROM live_specs WHERE catalog_name = 'acme/db';
ROLLBACK;

-- A wrong type at any place of a model, a past model or a build leaves the other specs' findings alone.
BEGIN;
CREATE TABLE odd AS
WITH RECURSIVE places (name, part, path, node) AS (
    SELECT catalog_name, part, '{}'::text[], CASE part WHEN 'model' THEN spec ELSE built_spec END
    FROM live_specs JOIN (VALUES ('acme/db', 'model'), ('acme/orders', 'model'), ('acme/drop/lost', 'model'),
                                 ('acme/hide/lost', 'build')) v (catalog_name, part) USING (catalog_name)
    UNION ALL
    SELECT name, part, path || key, value FROM places, LATERAL (
        SELECT * FROM json_each(CASE json_typeof(node) WHEN 'object' THEN node END)
        UNION ALL SELECT '0', node -> 0 WHERE node -> 0 IS NOT NULL) member
    WHERE cardinality(path) < CASE WHEN name = 'acme/orders' OR path[1] = 'linkedCollections' THEN 3 ELSE 5 END)
SELECT internal.id_generator() AS id, 'odd/' || row_number() OVER () AS name, l.id AS original, l.spec_type,
       CASE part WHEN 'model' THEN changed ELSE spec END AS spec,
       CASE part WHEN 'build' THEN changed END AS built_spec
FROM places JOIN live_specs l ON catalog_name = name,
     unnest(ARRAY[NULL, 'null', '7', '"text"', '[null]', '{"a":null}']::json[]) wrong,
     LATERAL (SELECT CASE WHEN path = '{}' THEN wrong
                          ELSE story.put(CASE part WHEN 'model' THEN spec ELSE built_spec END, path, wrong) END) c (changed);
INSERT INTO live_specs (id, catalog_name, spec_type, spec, built_spec)
SELECT id, name, spec_type, spec, built_spec FROM odd;
INSERT INTO publication_specs (live_spec_id, pub_id, detail, spec, spec_type, user_id)
SELECT odd.id, pub_id, detail, CASE WHEN user_id = agent.system_user_id() THEN odd.spec ELSE h.spec END, h.spec_type, user_id
FROM odd JOIN publication_specs h ON live_spec_id = original;
SELECT count(*) > 500 AS many FROM odd;
SELECT count(*) FILTER (WHERE NOT catalog_name ^@ 'odd/') AS others, count(*) > 500 AS odd_ones_are_read FROM differences;
ROLLBACK;

-- A name that text cannot hold is still reported.
BEGIN;
UPDATE live_specs SET spec = replace(spec::text, '"ssn"', '"s\u0000n\ud800"')::json WHERE catalog_name = 'acme/db';
SELECT change, risk, field FROM differences;
ROLLBACK;

-- The extension ships the same images, and finds the same lost bindings.
CREATE EXTENSION flowrules;
SELECT substring(:'assess' FROM 'images \(image, family\) AS (\(.*?\n\))') AS images \gset
SELECT family, count(*) AS images, bool_and(image IS NOT NULL AND image_name IS NOT NULL) AS agree
FROM :images ours (image, family)
FULL JOIN (SELECT image_name, 'files' FROM flowrules.connectors
           UNION ALL SELECT image_name, 'queries' FROM flowrules.hand_written) shipped (image_name, kind)
    ON (image, family) = (image_name, kind)
GROUP BY 1 ORDER BY 1;
SELECT DISTINCT resource_filter::text FROM flowrules.hand_written;
SELECT count(*) AS lost, bool_and(capture IS NOT NULL AND catalog_name IS NOT NULL) AS agree
FROM flowrules.lost_bindings()
FULL JOIN (SELECT * FROM assess WHERE risk = 'bindings_lost') a
    ON (capture, target, resource_path[1]) = (catalog_name, collection, split_part(detail, '"', 2));
