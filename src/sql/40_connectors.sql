-- Which images are file sources.  The operator's changes are stored apart from the images that
-- this script seeds, because those come back at every restore.

CREATE TABLE IF NOT EXISTS flowrules._shipped_connectors (image_name text PRIMARY KEY);
COMMENT ON TABLE flowrules._shipped_connectors IS
	'Internal: the file sources that this version of flowrules knows';

DELETE FROM flowrules._shipped_connectors;
INSERT INTO flowrules._shipped_connectors
SELECT 'ghcr.io/estuary/source-' || name
FROM unnest(ARRAY['azure-blob-storage', 'dropbox', 'gcs', 'google-drive', 'http-file', 'onedrive',
				  's3', 'sftp', 'sharepoint']) name;

CREATE TABLE IF NOT EXISTS flowrules._connector_changes (
	image_name text PRIMARY KEY,
	is_filesource boolean NOT NULL
);
COMMENT ON TABLE flowrules._connector_changes IS
	'Internal: images that the operator added to flowrules.connectors, or removed';
SELECT pg_extension_config_dump('flowrules._connector_changes', '');

CREATE OR REPLACE VIEW flowrules.connectors AS
SELECT image_name FROM flowrules._connector_changes WHERE is_filesource
UNION ALL
SELECT shipped.image_name FROM flowrules._shipped_connectors shipped
WHERE NOT EXISTS (SELECT FROM flowrules._connector_changes c
				  WHERE c.image_name = shipped.image_name);
COMMENT ON VIEW flowrules.connectors IS
	'The file-source images, without tag or digest; change it with INSERT, UPDATE and DELETE';

CREATE OR REPLACE FUNCTION flowrules._image_name(image text)
RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'flowrules_image_name_0_2';
COMMENT ON FUNCTION flowrules._image_name IS 'Internal: an image without its tag and digest';

CREATE OR REPLACE FUNCTION flowrules._set_connector(image text, wanted boolean)
RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
	IF wanted = EXISTS (SELECT FROM flowrules.connectors WHERE image_name = image) THEN
		RETURN false;
	END IF;

	INSERT INTO flowrules._connector_changes VALUES (image, wanted)
	ON CONFLICT (image_name) DO UPDATE SET is_filesource = wanted;
	PERFORM flowrules._log_operator(
		NULL, CASE WHEN wanted THEN 'connector_added' ELSE 'connector_removed' END,
		format('%s file source %s', CASE WHEN wanted THEN 'added' ELSE 'removed' END, image));
	RETURN true;
END
$$;
COMMENT ON FUNCTION flowrules._set_connector IS
	'Internal: makes an image a file source, or not; says whether that changed anything';

CREATE OR REPLACE FUNCTION flowrules._change_connectors()
RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF TG_OP = 'DELETE' THEN
		PERFORM flowrules._set_connector(OLD.image_name, false);
		RETURN OLD;
	END IF;

	IF coalesce(NEW.image_name, '') !~ '^[[:graph:]]+$' OR
	   NEW.image_name <> flowrules._image_name(NEW.image_name) THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('%L is not an image name without tag or digest', NEW.image_name),
			HINT = 'Write it like ghcr.io/estuary/source-s3. It then covers every tag and digest.';
	END IF;

	IF TG_OP = 'UPDATE' THEN
		IF NEW.image_name <> OLD.image_name THEN
			PERFORM flowrules._set_connector(OLD.image_name, false);
			PERFORM flowrules._set_connector(NEW.image_name, true);
		END IF;
	ELSIF NOT flowrules._set_connector(NEW.image_name, true) THEN
		RETURN NULL;
	END IF;
	RETURN NEW;
END
$$;
COMMENT ON FUNCTION flowrules._change_connectors IS 'Internal: makes flowrules.connectors writable';

CREATE OR REPLACE TRIGGER change INSTEAD OF INSERT OR UPDATE OR DELETE ON flowrules.connectors
FOR EACH ROW EXECUTE FUNCTION flowrules._change_connectors();
COMMENT ON TRIGGER change ON flowrules.connectors IS 'Stores the operator''s changes';

CREATE OR REPLACE FUNCTION flowrules.is_filesource(image text)
RETURNS boolean
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_is_filesource_0_2';
COMMENT ON FUNCTION flowrules.is_filesource IS
	'Says whether an image, with any tag or digest, is in flowrules.connectors';
