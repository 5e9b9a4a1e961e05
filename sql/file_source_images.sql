\i test/flow/scenes/file_sources.sql
-- Which images are file sources, and how the operator changes that.
CREATE EXTENSION flowrules;

-- Publishes a capture of the image with autoDiscover on, and says whether Gate took it out.
CREATE FUNCTION gated(image text) RETURNS boolean LANGUAGE sql AS $$
    SELECT story.given('acme/capture', s3('{}', image => image));
    SELECT NOT discovers_by_itself(story.live('acme/capture'));
$$;
SELECT '@sha256:' || repeat('0a', 32) AS digest \gset

SELECT image_name, gated(image_name) AS bare, gated(image_name || ':v2') AS tag,
       gated(image_name || :'digest') AS digest, gated(image_name || ':v2' || :'digest') AS "both"
FROM flowrules.connectors ORDER BY 1;

-- Names that only look alike.
SELECT image, flowrules.is_filesource(image), gated(image)
FROM unnest('{ghcr.io/estuary/source-s3-parquet:v1, ghcr.io/estuary/source-s:v1,
              ghcr.io/estuary/source-s3/tools:v1, ghcr.io/estuary/Source-S3:v1,
              ghcr.io/acme/source-s3:v1, mirror.example/ghcr.io/estuary/source-s3:v1,
              ghcr.io:5000/estuary/source-s3, ghcr.io/estuary/source-postgres:source-s3}'::text[]) image;
SELECT flowrules.is_filesource('') AS empty, flowrules.is_filesource(NULL) AS "null";

-- The operator's changes reach the agent's connection, which has been open all along.
INSERT INTO flowrules.connectors VALUES ('registry.example:5000/source-nfs');
DELETE FROM flowrules.connectors WHERE image_name = 'ghcr.io/estuary/source-gcs';
SELECT gated('registry.example:5000/source-nfs:v1' || :'digest') AS added,
       gated('registry.example:5001/source-nfs:v1') AS other_port,
       gated('ghcr.io/estuary/source-gcs:v1') AS removed;

-- They also reach a transaction whose snapshot is older.
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT flowrules.is_filesource('registry.example:5000/source-nfs') AS nfs,
       flowrules.is_filesource('ghcr.io/estuary/source-gcs') AS gcs;
SELECT agent.transact($$UPDATE flowrules.connectors SET image_name = 'ghcr.io/estuary/source-gcs'
                        WHERE image_name LIKE '%nfs'$$, current_user);
SELECT flowrules.is_filesource('registry.example:5000/source-nfs') AS nfs,
       flowrules.is_filesource('ghcr.io/estuary/source-gcs') AS gcs;
COMMIT;

-- Adding an image twice changes nothing, and what is no bare image name is refused.
INSERT INTO flowrules.connectors VALUES ('ghcr.io/estuary/source-s3') RETURNING *;
INSERT INTO flowrules.connectors VALUES ('ghcr.io/acme/source-nfs:v1');
\echo :LAST_ERROR_SQLSTATE
INSERT INTO flowrules.connectors VALUES ('ghcr.io/acme/source-nfs ');
INSERT INTO flowrules.connectors VALUES (NULL);
SELECT count(*) AS images FROM flowrules.connectors;
SELECT action, substring(detail FROM 'file source (.*)\.') AS image
FROM flowrules.events WHERE action LIKE 'connector%' ORDER BY id;

-- An end user cannot change the list.
SELECT story.as_user('owner@acme.example', 'DELETE FROM flowrules.connectors');
