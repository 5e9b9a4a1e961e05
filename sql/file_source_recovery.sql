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

-- The vocabulary knows a draft by its detail.
CREATE FUNCTION adopt(draft macaddr8) RETURNS text LANGUAGE sql
RETURN agent.transact(format($$UPDATE drafts SET detail = 'draft' WHERE id = %L$$, draft));

-- The user publishes it as it stands, and the bindings stay.
SELECT adopt(:'id'), (story.publish()).status, turns('acme/lost/s3');
SELECT * FROM state('acme/lost/s3');
SELECT events('acme/lost/s3'), flowrules.draft_recovery('acme/lost/s3', :'owner') AS again;

-- Counter, target, flag and bytes come back. This root was added enabled, and may have readers by
-- now, so the user is told and decides.
SELECT flowrules.draft_recovery('acme/partner/sftp', :'owner') AS id \gset
SELECT detail FROM drafts WHERE id = :'id';
SELECT adopt(:'id');
SELECT strpos(bytes(story.drafted('acme/partner/sftp')), :'original') > 0 AS same_bytes;
SELECT story.edit('acme/partner/sftp', '{bindings,0,disable}', 'true'), (story.publish()).status;
SELECT resource, collection, backfill, disable FROM story.bindings WHERE task = 'acme/partner/sftp';

-- A binding whose target is gone is left out, unless it is disabled. It stays on the list.
SELECT flowrules.draft_recovery('acme/orphan/s3', :'owner') AS id \gset
SELECT detail FROM drafts WHERE id = :'id';
SELECT adopt(:'id'), (story.publish()).status;
SELECT * FROM state('acme/orphan/s3');
SELECT resource_path FROM flowrules.lost_bindings('acme/orphan/');
SELECT flowrules.draft_recovery('acme/hopeless/s3', :'owner') AS draft;
SELECT catalog_name, collection, detail FROM flowrules.events WHERE action = 'declined' ORDER BY id;

-- A secret is rotated while a recovery waits. The new secret wins.
SELECT flowrules.draft_recovery('acme/often/s3', :'owner') AS id \gset
SELECT story.edit('acme/often/s3', '{endpoint,connector,config,secret}', '"new"'), (story.publish()).status;
SELECT adopt(:'id'), (story.publish()).status, story.discard();

-- Only for a user who may edit the name, and only for a live file source.
SELECT story.tenant('rival'), story.member('writer@acme.example', 'acme/', 'write');
\set VERBOSITY sqlstate
SELECT flowrules.draft_recovery('acme/often/s3', story.user_id('owner@rival.example'));
SELECT flowrules.draft_recovery('acme/nothing', story.user_id('owner@rival.example'));
SELECT flowrules.draft_recovery('acme/often/s3', story.user_id('writer@acme.example'));
\set VERBOSITY terse
SELECT flowrules.draft_recovery('acme/often/s3', '00000000-0000-0000-0000-000000000000');
SELECT flowrules.draft_recovery('acme/nothing', :'owner');
SELECT flowrules.draft_recovery('acme/x', :'owner');
SELECT flowrules.draft_recovery('acme/pg', :'owner');
SELECT flowrules.draft_recovery(NULL, :'owner');
SELECT flowrules.draft_recovery('acme/often/s3', NULL);
SELECT flowrules.lost_bindings(NULL);
SELECT count(*) AS drafts FROM drafts;
