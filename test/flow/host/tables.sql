-- The host's tables. In the newer variant most begin with a column that is then
-- dropped, and the columns that they share come last instead of first.

CREATE TABLE internal.base (
    id flowid PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    detail text
);

CREATE TABLE internal.job (
    LIKE internal.base INCLUDING ALL,
    job_status jsonb_obj NOT NULL DEFAULT '{"type":"queued"}',
    logs_token uuid NOT NULL DEFAULT gen_random_uuid()
);

\if :newer
    \set base_first 'retired text,'
    \set base_last ', LIKE internal.base INCLUDING ALL'
    \set job_first :base_first
    \set job_last ', LIKE internal.job INCLUDING ALL'
\else
    \set base_first 'LIKE internal.base INCLUDING ALL,'
    \set base_last ''
    \set job_first 'LIKE internal.job INCLUDING ALL,'
    \set job_last ''
\endif

CREATE TABLE auth.users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    email varchar(255) UNIQUE,
    created_at timestamptz DEFAULT now()
);

CREATE TABLE live_specs (
    :base_first
    catalog_name catalog_name NOT NULL UNIQUE,
    spec_type catalog_spec_type,
    spec json,
    built_spec json,
    last_pub_id flowid NOT NULL,
    last_build_id flowid NOT NULL,
    reads_from text[],
    writes_to text[],
    connector_image_name text,
    connector_image_tag text,
    dependency_hash text,
    data_plane_id flowid NOT NULL,
    controller_task_id flowid NOT NULL,
    md5 text GENERATED ALWAYS AS (md5(trim(spec::text))) STORED,
    -- "->" refuses some \u escapes wherever they are, so they are defused.
    journal_template_name text GENERATED ALWAYS AS (
        CASE WHEN built_spec::text LIKE '%\\u%'
             THEN replace(built_spec::text, '\u', '\/')::json
             ELSE built_spec
        END -> 'partitionTemplate' ->> 'name') STORED
    :base_last
);
CREATE INDEX ON live_specs (spec_type);

CREATE TABLE live_spec_flows (
    source_id flowid NOT NULL REFERENCES live_specs ON DELETE CASCADE,
    target_id flowid NOT NULL REFERENCES live_specs ON DELETE CASCADE,
    flow_type flow_type NOT NULL,
    UNIQUE (source_id, target_id),
    UNIQUE (target_id, source_id)
);

CREATE TABLE drafts (
    :base_first
    user_id uuid NOT NULL REFERENCES auth.users
    :base_last
);

CREATE TABLE draft_specs (
    :base_first
    draft_id flowid NOT NULL REFERENCES drafts ON DELETE CASCADE,
    catalog_name catalog_name NOT NULL,
    spec_type catalog_spec_type,
    spec json,
    expect_pub_id flowid DEFAULT NULL,
    built_spec json,
    validated json,
    UNIQUE (draft_id, catalog_name)
    :base_last
);

CREATE TABLE draft_errors (
    draft_id flowid NOT NULL REFERENCES drafts ON DELETE CASCADE,
    scope text NOT NULL,
    detail text NOT NULL
);
CREATE INDEX ON draft_errors (draft_id);

CREATE TABLE publications (
    :job_first
    user_id uuid NOT NULL REFERENCES auth.users,
    draft_id flowid NOT NULL,
    dry_run boolean NOT NULL DEFAULT false,
    data_plane_name text,
    pub_id flowid
    :job_last
);

CREATE TABLE publication_specs (
    live_spec_id flowid NOT NULL,
    pub_id flowid NOT NULL,
    detail text,
    published_at timestamptz NOT NULL DEFAULT now(),
    spec json,
    spec_type catalog_spec_type,
    user_id uuid NOT NULL REFERENCES auth.users,
    PRIMARY KEY (live_spec_id, pub_id)
);

CREATE TABLE discovers (
    :job_first
    capture_name catalog_name NOT NULL,
    connector_tag_id flowid NOT NULL,
    draft_id flowid NOT NULL REFERENCES drafts ON DELETE CASCADE,
    endpoint_config json NOT NULL,
    update_only boolean NOT NULL DEFAULT false
    :job_last
);

CREATE TABLE inferred_schemas (
    collection_name catalog_name PRIMARY KEY,
    schema json NOT NULL,
    flow_document json NOT NULL,
    md5 text GENERATED ALWAYS AS (md5(trim(schema::text))) STORED
);

CREATE TABLE controller_jobs (
    live_spec_id flowid PRIMARY KEY REFERENCES live_specs ON DELETE CASCADE,
    status json NOT NULL DEFAULT '{}',
    updated_at timestamptz NOT NULL DEFAULT now(),
    failures integer NOT NULL DEFAULT 0,
    error text
);

CREATE TABLE config_updates (
    catalog_name catalog_name PRIMARY KEY,
    build flowid NOT NULL,
    ts timestamptz NOT NULL,
    flow_document json NOT NULL
);

CREATE TABLE user_grants (
    :base_first
    user_id uuid NOT NULL REFERENCES auth.users,
    object_role catalog_prefix NOT NULL,
    capability grant_capability NOT NULL,
    UNIQUE (user_id, object_role)
    :base_last
);

CREATE TABLE role_grants (
    :base_first
    subject_role catalog_prefix NOT NULL,
    object_role catalog_prefix NOT NULL,
    capability grant_capability NOT NULL,
    UNIQUE (subject_role, object_role)
    :base_last
);
CREATE INDEX ON role_grants USING spgist ((subject_role::text));

DROP TABLE internal.base, internal.job;
