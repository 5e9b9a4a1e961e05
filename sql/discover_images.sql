\i test/flow/scenes/file_sources.sql
-- Which images are file sources, and how the operator changes that.
CREATE EXTENSION flowrules;

-- Publishes a capture of the image with hand-written bindings, and says whether it is gated.
CREATE FUNCTION protected(image text) RETURNS boolean LANGUAGE sql AS $$
    SELECT story.given('acme/capture', s3(image => image));
    SELECT gated('acme/capture');
$$;
SELECT '@sha256:' || repeat('0a', 32) AS digest \gset

SELECT image_name, protected(image_name) AS bare, protected(image_name || ':v2') AS tag,
       protected(image_name || :'digest') AS digest, protected(image_name || ':v2' || :'digest') AS "both"
FROM flowrules.connectors ORDER BY 1;

-- Names that only look alike.
SELECT image, flowrules.is_filesource(image), protected(image)
FROM unnest('{ghcr.io/estuary/source-s3-parquet:v1, ghcr.io/estuary/source-s:v1,
              ghcr.io/estuary/source-s3/tools:v1, ghcr.io/estuary/Source-S3:v1,
              ghcr.io/acme/source-s3:v1, mirror.example/ghcr.io/estuary/source-s3:v1,
              ghcr.io:5000/estuary/source-s3, ghcr.io/estuary/source-postgres:source-s3}'::text[]) image;
SELECT flowrules.is_filesource('') AS empty, flowrules.is_filesource(NULL) AS "null";

-- The operator's changes reach the agent's connection, which has been open all along.
INSERT INTO flowrules.connectors VALUES ('registry.example:5000/source-nfs');
DELETE FROM flowrules.connectors WHERE image_name = 'ghcr.io/estuary/source-gcs';
SELECT protected('registry.example:5000/source-nfs:v1' || :'digest') AS added,
       protected('registry.example:5001/source-nfs:v1') AS other_port,
       protected('ghcr.io/estuary/source-gcs:v1') AS removed;

-- The host cuts its own column at a registry's port. A sweep, Keep and recovery are not misled.
SELECT flowrules.pause();
SELECT story.given(name, s3(image => 'registry.example:5000/source-nfs:v1'))
FROM unnest('{acme/swept, acme/kept, acme/lost}'::text[]) name;
SELECT connector_image_name FROM agent.live('acme/swept');
SELECT story.auto_discover('acme/lost'), flowrules.resume();
SELECT story.auto_discover('acme/kept');
SELECT catalog_name, action FROM flowrules.sweep();
SELECT model, gated FROM state('acme/kept');
SELECT capture, resource_path FROM flowrules.lost_bindings();

-- One image can take the place of another.
UPDATE flowrules.connectors SET image_name = 'ghcr.io/estuary/source-gcs' WHERE image_name LIKE '%nfs';
SELECT flowrules.is_filesource('registry.example:5000/source-nfs') AS nfs,
       flowrules.is_filesource('ghcr.io/estuary/source-gcs') AS gcs;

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
