\i test/flow/scenes/reset_users.sql
-- A return or a rewind must not drop a token that the running connector has refreshed.

CREATE VIEW token AS
SELECT spec #> '{endpoint,connector,config}' AS config,
	   (SELECT count(*) FROM config_updates) AS waiting
FROM live_specs WHERE catalog_name = 'acme/warehouse';

-- The return overtakes the publication of the token.
CREATE PROCEDURE overtake_refresh() LANGUAGE sql AS $$
	SELECT story.emit_config('acme/warehouse', '{"token":"new"}'), agent.load_controller('acme/warehouse');
	CALL infer_unbuilt();
	SELECT agent.finish(agent.build_of('acme/warehouse'));
$$;
CREATE PROCEDURE ten_minutes_later() LANGUAGE sql AS $$
	SELECT story.retry(), story.turn('acme/warehouse', '10 min'), story.retry();
$$;

CALL scene_on_hold();
CALL overtake_refresh();
CALL ten_minutes_later();
TABLE token;
TABLE ending;

-- The user's own new secret wins over a token from before it.
CALL scene_on_hold();
CALL overtake_refresh();
CALL edit_host();
CALL save();
CALL ten_minutes_later();
SELECT config FROM token;

-- A secret is rotated while the field returns: that Save is refused, and the next one publishes.
CALL scene_on_hold();
CALL edit_host();
SELECT agent.load(story.submit()) AS save \gset
CALL act(agent.validate(:save));
CALL infer_unbuilt();
SELECT agent.finish(:save);
CALL save();
TABLE running_config;
TABLE ending;

-- The draft brings the field back after it was prepared, so the reader is built without its entry.
-- A rewind puts the build's id back too, so what the running shard reports still counts.
CALL scene_on_hold();
SELECT last_build_id AS running FROM agent.live('acme/warehouse') \gset
CALL act(story.draft_live('acme/orders'));
SELECT story.submit() AS save \gset
CALL act(story.edit('acme/orders', '{writeSchema,properties,total}', '{"type":"number"}'));
SELECT status FROM story.await(:'save');
SELECT last_build_id = :'running' AS has_the_running_build FROM agent.live('acme/warehouse');
CALL act(story.emit_config('acme/warehouse', '{"token":"new"}', :'running'));
CALL ten_minutes_later();
TABLE token;
TABLE ending;
