\i test/flow/scenes/file_sources.sql
-- Bindings that auto-discover removed before flowrules came are listed, and drafted back.

SELECT count(story.given(name, model)) AS published FROM (VALUES
    ('acme/gone', story.collection()),
    ('acme/lost/s3', s3()), ('acme/partner/sftp', sftp()), ('acme/often/s3', s3()),
    ('acme/mended/s3', s3()), ('acme/pruned/s3', s3()), ('acme/reborn/s3', s3()),
    ('acme/switched/s3', s3(image => 'source-postgres')), ('acme/pg', s3(image => 'source-postgres')),
    ('acme/orphan/s3', s3(x_and_y() || story.writes('acme/gone', 'bucket/gone/')
                                    || story.writes('acme/gone', 'bucket/idle/', disable => true))),
    ('acme/hopeless/s3', s3(ARRAY[story.writes('acme/gone', 'bucket/gone/')]))) v (name, model);
SELECT bytes(story.live('acme/partner/sftp')) AS original \gset

-- One user removes a binding first. Then auto-discover has a turn at every capture.
SELECT story.edit('acme/pruned/s3', '{bindings,0}', NULL), (story.publish()).status;
SELECT turns(catalog_name, 1), count(*) AS captures FROM live_specs WHERE spec_type = 'capture' GROUP BY 1;

-- Another puts one back three times, each time in a new form, and loses it each time.
SELECT story.given('acme/often/s3', s3(ARRAY[story.writes('acme/y', 'bucket/a=x/', backfill => n)])),
       turns('acme/often/s3', 1)
FROM generate_series(1, 3) n;

-- A third puts both back without autoDiscover, and later removes one.
SELECT story.given('acme/mended/s3', s3(auto_discover => NULL)),
       story.edit('acme/mended/s3', '{bindings,0}', NULL), (story.publish()).status;

-- One capture is deleted and created anew, and one becomes a file source after its loss.
SELECT story.draft('acme/reborn/s3', NULL), (story.publish()).status,
       story.given('acme/reborn/s3', s3('{}', NULL)), story.given('acme/switched/s3', s3('{}', NULL));

-- A collection that nothing writes any more is deleted.
SELECT story.draft('acme/gone', NULL), (story.publish()).status, story.rest();

-- Lone bindings: a root that followed its prefix, one that an auto-discover made and a later one
-- replaced, and two that were written by hand and lost after a secret was rotated.
CREATE FUNCTION lose(capture text, image text, stream text, old json, new json) RETURNS text LANGUAGE sql AS $$
    SELECT story.given(capture, story.capture(image, ARRAY(SELECT story.writes('acme/x', stream) WHERE stream <> ''),
                                              '{"addNewBindings":true}', config => old));
    SELECT turns(capture, 1) WHERE stream = '';
    SELECT story.edit(capture, '{endpoint,connector,config}', new), story.publish(), turns(capture, 1);
    SELECT streams(story.live(capture));
$$;
SELECT capture, lose(capture, image, stream, old::json, new::json) AS now_reads FROM (VALUES
    ('acme/moved/s3', 'source-s3', 'b/old/', '{"bucket":"b","prefix":"old/"}', '{"bucket":"b","prefix":"new/"}'),
    ('acme/cleared/s3', 'source-s3', 'b/old/', '{"bucket":"b","prefix":"old/"}', '{"bucket":"b"}'),
    ('acme/found/http', 'source-http-file', '', '{}', '{"url":"new"}'),
    ('acme/narrow/s3', 'source-s3', 'b/old-eu/', '{"bucket":"b","prefix":"old"}', '{"bucket":"b","prefix":"old","key":"2"}'),
    ('acme/wide/s3', 'source-s3', 'b/', '{"bucket":"b","prefix":"old/"}', '{"bucket":"b","prefix":"old/","key":"2"}'))
    v (capture, image, stream, old, new);

-- An old row disables a binding with a null target. The others in it still count.
UPDATE publication_specs SET spec = story.put(spec, '{bindings,2}', '{"resource":{"stream":"bucket/z/"},"target":null}')
WHERE live_spec_id = (agent.live('acme/lost/s3')).id AND user_id <> agent.system_user_id();

CREATE EXTENSION flowrules;
SELECT count(*) AS gated FROM flowrules.sweep();
SELECT capture, resource_path, target, binding -> 'backfill' AS backfill,
       binding -> 'disable' AS disable,
       (SELECT count(*) FROM publication_specs h
        WHERE live_spec_id = (agent.live(capture)).id AND h.pub_id <= l.pub_id) AS history_row,
       lost_at = (SELECT max(published_at) FROM publication_specs h WHERE h.pub_id = l.pub_id) AS at_its_time
FROM flowrules.lost_bindings() l;
SELECT prefix, (SELECT count(*) FROM flowrules.lost_bindings(prefix)) AS lost
FROM unnest('{acme/lost/, acme/o, acme/%, rival/}'::text[]) prefix;

-- Drafting a recovery adds one draft of that user, and nothing else.
SELECT story.user_id('owner@acme.example') AS owner, story.snapshot() \gset
SELECT flowrules.draft_recovery('acme/lost/s3', :'owner') AS id \gset
SELECT relation, change FROM story.changes();
SELECT d.detail, user_id = :'owner' AS owned, streams(spec),
       expect_pub_id = (agent.live(catalog_name)).last_pub_id AS expects_live,
       (SELECT count(*) FROM publications WHERE draft_id = d.id) AS publications
FROM drafts d JOIN draft_specs ON draft_id = d.id;

-- A second call returns that draft, with whatever its user has edited and any binding that it lacks.
SELECT story.edit('acme/lost/s3', '{interval}', '"9m"', 'acme/lost/s3'),
       story.edit('acme/lost/s3', '{bindings,1}', NULL, 'acme/lost/s3');
SELECT flowrules.draft_recovery('acme/lost/s3', :'owner') = :'id' AS same_draft;
SELECT count(*) OVER () AS drafts, spec -> 'interval' AS interval, streams(spec) FROM draft_specs;

-- The vocabulary knows a draft by its detail.
CREATE FUNCTION adopt(draft macaddr8) RETURNS text LANGUAGE sql
RETURN agent.transact(format($$UPDATE drafts SET detail = 'draft' WHERE id = %L$$, draft));

-- The user publishes it as it stands, and the bindings stay.
SELECT adopt(:'id'), (story.publish()).status, due_turns('acme/lost/s3');
SELECT * FROM state('acme/lost/s3');
SELECT events('acme/lost/s3'), flowrules.draft_recovery('acme/lost/s3', :'owner') AS again;

-- Counter, target, flag and bytes come back. This root was added enabled, and may have readers by
-- now, so the user is told and decides.
SELECT flowrules.draft_recovery('acme/partner/sftp', :'owner') AS id \gset
SELECT adopt(:'id');
SELECT strpos(bytes(story.drafted('acme/partner/sftp')), :'original') > 0 AS same_bytes;
SELECT story.edit('acme/partner/sftp', '{bindings,0,disable}', 'true'), (story.publish()).status;
SELECT resource, collection, backfill, disable FROM story.bindings WHERE task = 'acme/partner/sftp';

-- A binding whose target is gone is left out, unless it is disabled. It stays on the list.
SELECT flowrules.draft_recovery('acme/orphan/s3', :'owner') AS id \gset
SELECT adopt(:'id'), (story.publish()).status;
SELECT * FROM state('acme/orphan/s3');
SELECT resource_path FROM flowrules.lost_bindings('acme/orphan/');
SELECT flowrules.draft_recovery('acme/hopeless/s3', :'owner') AS draft;
SELECT catalog_name, collection, detail FROM flowrules.events WHERE action = 'declined' ORDER BY id;

-- A secret is rotated while a recovery waits. The new secret wins.
SELECT flowrules.draft_recovery('acme/often/s3', :'owner') AS id \gset
SELECT story.edit('acme/often/s3', '{endpoint,connector,config,secret}', '"new"'), (story.publish()).status;
SELECT (story.publish('acme/often/s3')).status;

-- Another call renews the draft from the live model. A draft that the dashboard made is left alone.
SELECT flowrules.draft_recovery('acme/often/s3', :'owner') = :'id' AS same_draft;
SELECT (story.publish('acme/often/s3')).status, story.get(story.live('acme/often/s3'), '{endpoint,connector,config}');
SELECT story.draft_live('acme/narrow/s3', 'acme/narrow/s3'), story.draft_id('acme/narrow/s3') AS own \gset
SELECT flowrules.draft_recovery('acme/narrow/s3', :'owner') <> :'own' AS new_draft;
SELECT draft_id = :'own' AS own, streams(spec) FROM drafts d JOIN draft_specs ON draft_id = d.id ORDER BY d.updated_at;

-- A dismissal takes a capture's present losses off the list, and leaves its model alone.
SELECT flowrules.dismiss_lost_bindings('acme/wide/s3') AS dismissed,
       flowrules.dismiss_lost_bindings('acme/wide/s3') AS again;
SELECT streams(story.live('acme/wide/s3')), string_agg(DISTINCT capture, ', ') AS still_listed
FROM flowrules.lost_bindings();
SELECT regexp_replace(detail, 'role \S+', 'role R') AS detail FROM flowrules.events WHERE action = 'loss_dismissed';

-- Auto-discover still follows that capture's config, and a later loss is listed.
SELECT story.edit('acme/wide/s3', '{endpoint,connector,config,prefix}', '"new/"'), (story.publish()).status,
       due_turns('acme/wide/s3'), streams(story.live('acme/wide/s3'));
SELECT flowrules.pause();
SELECT story.edit('acme/wide/s3', '{bindings,1}', story.writes('acme/x', 'b/')), (story.publish()).status,
       turns('acme/wide/s3', 1), flowrules.resume();
SELECT resource_path FROM flowrules.lost_bindings('acme/wide/');

-- Only for a user who may edit the name, and only for a live capture of a listed image.
SELECT story.tenant('rival'), story.member('writer@acme.example', 'acme/', 'write');
\set VERBOSITY sqlstate
SELECT flowrules.draft_recovery('acme/often/s3', story.user_id('owner@rival.example'));
SELECT flowrules.draft_recovery('acme/nothing', story.user_id('owner@rival.example'));
SELECT flowrules.draft_recovery('acme/often/s3', story.user_id('writer@acme.example'));
\set VERBOSITY terse
SELECT flowrules.draft_recovery('acme/x', :'owner');
SELECT flowrules.dismiss_lost_bindings('acme/nothing');
SELECT flowrules.dismiss_lost_bindings('acme/pg');
SELECT flowrules.dismiss_lost_bindings(NULL);
SELECT count(*) AS drafts FROM drafts;
