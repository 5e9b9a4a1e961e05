\i test/flow/stock.sql
-- How the stand-in's controller publishes the config that a connector emits.

SELECT story.tenant('acme'), story.given('acme/orders', story.collection()),
       story.given('acme/warehouse', story.materialization(ARRAY[story.reads('acme/orders')]));
CREATE VIEW state AS
SELECT story.get(story.live('acme/warehouse'), '{endpoint,connector,config}') AS config,
       (SELECT count(*) FROM config_updates) AS rows,
       story.status('acme/warehouse') -> 'config_updates' IS NOT NULL AS waits;

-- An update from the live build is published, and its row deleted.
SELECT last_build_id AS first_build FROM agent.live('acme/warehouse') \gset
SELECT story.emit_config('acme/warehouse', '{"token": 1}'), story.rest();
TABLE state;

-- One from an earlier build does not count.
SELECT story.emit_config('acme/warehouse', '{"token": 2}', :'first_build'), story.rest();
TABLE state;

-- One that fails, here on an edit that builds nothing, waits ten minutes.
CREATE FUNCTION fail_update(config json) RETURNS text LANGUAGE sql AS $$
    SELECT story.emit_config('acme/warehouse', config), agent.load_controller('acme/warehouse');
    SELECT agent.transact($q$UPDATE live_specs SET last_pub_id = DEFAULT
                             WHERE catalog_name = 'acme/warehouse'$q$);
    SELECT agent.finish(agent.build_of('acme/warehouse'));
$$;
SELECT fail_update('{"token": 3}'), story.rest();
TABLE state;
SELECT error FROM story.failing;
SELECT after, story.turn('acme/warehouse', after) FROM unnest('{9 min, 10 min}'::interval[]) after;
TABLE state;

-- Any new build drops one that waits.
SELECT fail_update('{"token": 4}'), story.touch('acme/warehouse'), story.turn('acme/warehouse', '10 min');
TABLE state;
