\i test/flow/scenes/file_sources.sql
-- Keep rewrites an auto-discover that still runs, so that a file source loses nothing.
-- Each capture has a prefix of its own, in which a discover names the root's collection.

SELECT count(story.given(name, model)) AS published_before_flowrules FROM (VALUES
    ('acme/old/s3', s3()),
    ('acme/eager/s3', s3(auto_discover => '{"addNewBindings":true}')),
    ('acme/partner/sftp', sftp()),
    ('acme/flying/s3', s3()),
    ('acme/swept/s3', s3()),
    ('acme/ungated/s3', s3(auto_discover => '{"addNewBindings":true}')),
    ('acme/empty/s3', s3('{}', '{"addNewBindings":true}')),
    ('acme/watched/s3', s3()),
    ('acme/rekeyed/all', story.discovered(key => 'file')),
    ('acme/rekeyed/s3', s3(x_and_y() || story.writes('acme/rekeyed/all', 'bucket/'),
                           '{"evolveIncompatibleCollections":true}'))) v (name, model);
SELECT agent.validate(agent.load_auto_discover('acme/flying/s3')) AS in_flight;
CREATE EXTENSION flowrules;

-- Two prefixes, no root, and addNewBindings off. At the commit itself the old build still runs.
SELECT story.snapshot(), story.auto_discover('acme/old/s3');
SELECT * FROM state('acme/old/s3');
SELECT * FROM story.changes();
SELECT h.spec::text = l.spec::text AS history_has_the_stored_bytes
FROM agent.live('acme/old/s3') l JOIN publication_specs h ON (live_spec_id, pub_id) = (l.id, last_pub_id);

-- The controller builds the kept model once. The gate is closed, so no turn is due.
SELECT story.rest(), story.snapshot(), due_turns('acme/old/s3');
SELECT * FROM story.changes();
SELECT * FROM builds('acme/old/s3');
SELECT * FROM history('acme/old/s3');
SELECT action, regexp_split_to_table(detail, '(?<=\.) ') AS detail
FROM flowrules.events WHERE catalog_name = 'acme/old/s3' AND action <> 'gated';

-- With addNewBindings on, the root is disabled all the same, and no build ever has it.
SELECT turns('acme/eager/s3', 1);
SELECT * FROM state('acme/eager/s3');
SELECT * FROM builds('acme/eager/s3');

-- Order, counter, flag, targets and unknown resource keys stay byte for byte.
SELECT bytes(story.live('acme/partner/sftp')) AS original \gset
SELECT turns('acme/partner/sftp', 1);
SELECT starts_with(bytes(story.live('acme/partner/sftp')), :'original') AS same_bytes;
SELECT json_array_elements(story.live('acme/partner/sftp') -> 'bindings') AS binding;
SELECT * FROM state('acme/partner/sftp');
SELECT build, resource, collection, backfill FROM story.builds WHERE task = 'acme/partner/sftp';

-- An auto-discover that was validated before the extension came.
SELECT agent.commit(agent.build_of('acme/flying/s3')), story.rest();
SELECT * FROM state('acme/flying/s3');
SELECT * FROM builds('acme/flying/s3');

-- One that a sweep overtakes. It ends by writing back a status from before the gate closed.
SELECT flowrules.set_mode('', 'off'), flowrules.set_mode('acme/swept/', 'enforce');
SELECT agent.validate(agent.load_auto_discover('acme/swept/s3'));
SELECT catalog_name, action FROM flowrules.sweep();
SELECT agent.commit(agent.build_of('acme/swept/s3')), story.rest();
SELECT * FROM state('acme/swept/s3');
SELECT * FROM builds('acme/swept/s3');
SELECT * FROM history('acme/swept/s3');
SELECT flowrules.set_mode('', NULL);

-- Keep needs no Gate. On a host that ignores the override, only the first turn adds history.
SELECT turns('acme/ungated/s3');
SELECT * FROM state('acme/ungated/s3');
SELECT * FROM builds('acme/ungated/s3');
SELECT * FROM history('acme/ungated/s3');

-- A root that is bound beside them is hand-written too, so its collection is not reset.
SELECT story.generation('acme/rekeyed/all') AS generation \gset
SELECT turns('acme/rekeyed/s3', 1), story.generation('acme/rekeyed/all') <> :'generation' AS was_reset;
SELECT * FROM builds('acme/rekeyed/s3');
SELECT resource, backfill FROM story.running WHERE task = 'acme/rekeyed/s3';

-- An auto-discover that drops nothing goes through as it is.
SELECT turns('acme/empty/s3'), events('acme/empty/s3');
SELECT * FROM builds('acme/empty/s3');

-- In mode observe the bindings are lost as on a stock host, and the log says so.
SELECT flowrules.set_mode('acme/watched/', 'observe', 'file_sources');
SELECT turns('acme/watched/s3'), events('acme/watched/s3');
SELECT * FROM state('acme/watched/s3');

-- Those are the only ones that were lost, and no controller is in trouble.
SELECT capture, resource_path FROM flowrules.lost_bindings();
TABLE story.failing;
