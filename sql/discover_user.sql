\i test/flow/scenes/file_sources.sql
-- The user decides: a binding that they delete stays deleted, and their edit wins any race.

SELECT count(story.given(name, s3())) AS published_before_flowrules
FROM unnest('{acme/plain, acme/imitated, acme/support, acme/loaded, acme/validated, acme/late,
              acme/rotated}'::text[]) name;
CREATE EXTENSION flowrules;
\set imitation 'auto-discover changes (0 added, 0 modified, 1 removed)'

-- A plain removal, and one whose detail imitates auto-discover's.
SELECT story.edit('acme/plain', '{bindings,1}', NULL), (story.publish()).status;
SELECT story.edit('acme/imitated', '{bindings,1}', NULL), (story.publish(detail => :'imitation')).status;

-- Not even the system user passes for auto-discover by submitting a draft.
SELECT story.open_draft('support@estuary.dev'), story.edit('acme/support', '{bindings,1}', NULL),
       (story.publish(detail => :'imitation')).status;

-- The user removes a binding while an auto-discover is in flight, which then fails.
SELECT agent.load_auto_discover('acme/loaded') AS loaded \gset
SELECT agent.load_auto_discover('acme/validated') AS validated \gset
SELECT agent.validate(:validated);
SELECT story.edit('acme/loaded', '{bindings,1}', NULL), story.edit('acme/validated', '{bindings,1}', NULL),
       (story.publish()).status;
SELECT agent.finish(:loaded) AS loaded, agent.finish(:validated) AS validated;

-- The other way round: Keep has just put back the binding that a validated publication removes.
SELECT story.draft('acme/late', s3((x_and_y())[:1])), agent.validate(agent.load(story.submit()));
SELECT agent.build_of('acme/late') AS removal \gset
SELECT story.auto_discover('acme/late'), agent.commit(:removal);

-- A secret that is rotated during an auto-discover is not rewound.
SELECT agent.load_auto_discover('acme/rotated') AS discover \gset
SELECT agent.validate(:discover),
       story.edit('acme/rotated', '{endpoint,connector,config,secret}', '"new"'), (story.publish()).status,
       agent.commit(:discover);

SELECT catalog_name AS kept FROM flowrules.events WHERE action = 'bindings_kept';

-- Nothing brings a removed binding back: no sweep, Refresh, or auto-discover that ignores the gate.
SELECT count(*) AS swept FROM flowrules.sweep();
SELECT catalog_name, turns(catalog_name, 1), (story.discover(catalog_name)).status AS refresh
FROM live_specs WHERE spec_type = 'capture' ORDER BY 1;
SELECT catalog_name, s.*, streams(story.drafted(catalog_name)) AS refreshed
FROM live_specs, state(catalog_name) s WHERE spec_type = 'capture' ORDER BY 1;
SELECT story.get(built_spec, '{config,config,secret}') AS running_secret
FROM live_specs WHERE catalog_name = 'acme/rotated';

-- Nor are they offered for recovery. Where the history would mislead, flowrules has noted that.
SELECT capture, resource_path FROM flowrules.lost_bindings();
SELECT name, who, detail FROM unnest('{acme/imitated, acme/support}'::text[]) name, history(name);
SELECT catalog_name, detail FROM flowrules.events WHERE action = 'declined';

-- Release 0.1.0 noted it in the history itself.
DELETE FROM flowrules._intended_removals;
SELECT count(*) AS lost_without_a_note FROM flowrules.lost_bindings();
UPDATE publication_specs
SET detail = :'imitation' || E'\nflowrules: This was not an automatic discovery, so its removals stand.'
WHERE live_spec_id = (agent.live('acme/support')).id AND starts_with(detail, :'imitation');
SELECT count(*) AS lost_with_the_old_note FROM flowrules.lost_bindings();

-- The user may enable the root that a discover added, and remove every other binding.
SELECT story.open_draft('owner@acme.example'), (story.discover('acme/plain')).status,
       story.edit('acme/plain', '{bindings,1,disable}', NULL),
       story.edit('acme/plain', '{bindings,0}', NULL), (story.publish()).status, story.rest();
SELECT * FROM state('acme/plain');
