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

-- Older agents cut only the digest from an image that also has a tag.
CREATE FUNCTION agent.image_name(image text, keep_tag boolean DEFAULT false)
RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN keep_tag AND image LIKE '%@%' THEN split_part(image, '@', 1)
            ELSE regexp_replace(image, '(:[^:/@]*)?(@.*)?$', '') END;

CREATE FUNCTION agent.resource_path(resource json) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN array_remove(ARRAY[resource ->> 'database', resource ->> 'namespace',
                          resource ->> 'schema', resource ->> 'stream',
                          resource ->> 'table', resource ->> 'collection'], NULL);

-- A file source finds only its root, whatever lies below it.
CREATE FUNCTION agent.discovered(capture text, image text, config json)
RETURNS TABLE (stream text, key text) LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF agent.image_name(image) ~ ('^ghcr\.io/estuary/source-(s3|gcs|azure-blob-storage|'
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

-- A collection as connectors discover it: only its key is declared, and the
-- other fields are left to inference.
CREATE FUNCTION agent.discovered_collection(key text) RETURNS json LANGUAGE sql STABLE
RETURN format('{"writeSchema":{"type":"object","properties":{%1$s:{"type":"string"}},'
              '"required":[%1$s]},'
              '"readSchema":{"allOf":[{"$ref":"flow://relaxed-write-schema"},'
              '{"$ref":"flow://inferred-schema"}]},"key":[%2$s]}',
              to_json(key), to_json('/' || key))::json;
