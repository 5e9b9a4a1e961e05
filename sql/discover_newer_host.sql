\set variant newer
\i test/flow/scenes/file_sources.sql
-- What only the newer host has: sealed drafts, editors, and discovers without a connector tag.

SELECT story.given('acme/lost', s3()), turns('acme/lost', 1),
       story.member('editor@acme.example', 'acme/', 'read', '{editor}');
CREATE EXTENSION flowrules;

-- Gate does not edit flowctl's sealed draft, so its seal holds.
SELECT story.draft('acme/s3', s3()), (story.publish(sealed => true)).status, due_turns('acme/s3');
SELECT * FROM state('acme/s3');
SELECT * FROM history('acme/s3');

-- An editor's discover arrives on the agent's connection, with no tag.
SELECT story.open_draft('editor@acme.example');
SELECT agent.run_discover(agent.transact(format(
    $$INSERT INTO discovers (capture_name, connector_tag_id, draft_id, endpoint_config)
      VALUES ('acme/s3', NULL, %L, '{"bucket":"bucket"}') RETURNING id$$, story.draft_id()))::macaddr8);
SELECT (story.publish(sealed => true)).status;
SELECT * FROM state('acme/s3');

-- An editor may be given a recovery.
SELECT flowrules.draft_recovery('acme/lost', story.user_id('editor@acme.example')) AS id \gset
SELECT streams(spec) FROM draft_specs WHERE draft_id = :'id';
