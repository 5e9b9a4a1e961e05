-- What the newer variant of the host adds and drops.

CREATE TYPE capability_bundle AS ENUM ('viewer', 'writer', 'editor', 'admin');

ALTER TABLE live_specs DROP retired;
ALTER TABLE drafts DROP retired;
ALTER TABLE draft_specs DROP retired;
ALTER TABLE publications DROP retired, ADD draft_content_hash text;
ALTER TABLE discovers DROP retired, ALTER connector_tag_id DROP NOT NULL;
ALTER TABLE user_grants DROP retired,
    ADD bundles capability_bundle[] NOT NULL DEFAULT '{}';
ALTER TABLE role_grants DROP retired,
    ADD bundles capability_bundle[] NOT NULL DEFAULT '{}';
