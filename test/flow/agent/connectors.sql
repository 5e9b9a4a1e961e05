-- Mock connectors: how images are named, which path a resource has, and what
-- an endpoint discovers.

-- What the endpoint of each capture holds, unless it is a file source.
CREATE TABLE agent.streams (
    capture text,
    stream text,
    key text NOT NULL DEFAULT 'id',
    PRIMARY KEY (capture, stream)
);

-- The images that discovers.connector_tag_id refers to.
CREATE TABLE agent.connector_tags (
    id flowid PRIMARY KEY,
    image text NOT NULL UNIQUE
);

-- Older agents cut at the digest, or else at the first colon, even a port's.
CREATE FUNCTION agent.image_name(image text, naive boolean DEFAULT false)
RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN NOT naive THEN regexp_replace(image, '(:[^:/@]*)?(@.*)?$', '')
            WHEN image LIKE '%@%' THEN split_part(image, '@', 1)
            ELSE split_part(image, ':', 1) END;

-- Only a batch SQL source names its resources.
CREATE FUNCTION agent.resource_path(resource json) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN CASE WHEN resource ->> 'name' IS NOT NULL THEN ARRAY[resource ->> 'name']
            ELSE array_remove(ARRAY[resource ->> 'database', resource ->> 'namespace',
                                    resource ->> 'schema', resource ->> 'stream',
                                    resource ->> 'table', resource ->> 'collection'], NULL) END;

-- The resource by which a connector reads a stream. A batch SQL source also takes a query, which
-- it never discovers. Its images of 2024 discovered a template in place of the table.
CREATE FUNCTION agent.discovered_resource(image text, stream text) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN image LIKE '%-batch:2024'
            THEN agent.object('name', agent.quoted(stream),
                              'template', agent.quoted('SELECT * FROM public.' || stream))
            WHEN agent.image_name(image) LIKE '%/source-http-ingest'
            THEN agent.object('stream', agent.quoted(stream), 'idFromHeader', 'null')
            WHEN agent.image_name(image) LIKE '%-batch'
            THEN agent.object('name', agent.quoted(stream), 'schema', '"public"',
                              'table', agent.quoted(stream))
            ELSE agent.object('stream', agent.quoted(stream)) END;

-- A file source finds only its root, whatever lies below it.
CREATE FUNCTION agent.discovered(capture text, image text, config json)
RETURNS TABLE (stream text, key text) LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF agent.image_name(image) ~ ('/source-(s3|gcs|azure-blob-storage|'
            'google-drive|dropbox|onedrive|sharepoint|sftp|http-file)$') THEN
        RETURN QUERY VALUES (
            coalesce((config ->> 'bucket') || '/' || coalesce(config ->> 'prefix', ''),
                     config ->> 'containerName', config ->> 'folderId',
                     config ->> 'directory', config ->> 'path', config ->> 'url', '/'),
            'id');
    ELSE
        RETURN QUERY SELECT s.stream, s.key FROM agent.streams s
                     WHERE s.capture = discovered.capture ORDER BY s.stream;
    END IF;
END
$$;

-- The schema that a connector discovers declares only the key, and leaves the
-- other fields to inference.
CREATE FUNCTION agent.connector_schema(key text) RETURNS json LANGUAGE sql STABLE
RETURN format('{"$id":"flow://connector-schema","type":"object",'
              '"properties":{%1$s:{"type":"string"}},"required":[%1$s]}', to_json(key))::json;

CREATE FUNCTION agent.inferring_read_schema() RETURNS json LANGUAGE sql IMMUTABLE
RETURN '{"allOf":[{"$ref":"flow://relaxed-write-schema"},{"$ref":"flow://inferred-schema"}]}'::json;
