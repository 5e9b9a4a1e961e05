-- Which images have hand-written bindings.  The operator's changes are stored apart from the
-- images that this script seeds, because those come back at every restore.

CREATE TABLE IF NOT EXISTS flowrules._shipped_connectors (
	image_name text PRIMARY KEY,
	resource_filter jsonpath -- NULL for a file source
);
COMMENT ON TABLE flowrules._shipped_connectors IS
	'Internal: the images that this version of flowrules knows';

DELETE FROM flowrules._shipped_connectors;
INSERT INTO flowrules._shipped_connectors
SELECT 'ghcr.io/estuary/source-' || name, NULL
FROM unnest(ARRAY['azure-blob-storage', 'dropbox', 'gcs', 'google-drive', 'http-file', 'onedrive',
				  's3', 'sftp', 'sharepoint']) name
UNION ALL
-- A binding of any shape may be hand-written: a query, a view, a table of another schema.
SELECT 'ghcr.io/estuary/source-' || name || '-batch', '$'::jsonpath
FROM unnest(ARRAY['bigquery', 'db2', 'mysql', 'oracle', 'postgres', 'redshift', 'singlestore',
				  'sqlserver']) name;

CREATE TABLE IF NOT EXISTS flowrules._connector_changes (
	image_name text PRIMARY KEY,
	is_filesource boolean NOT NULL,
	resource_filter jsonpath -- NULL leaves the shipped one, and "false" removes it
);
COMMENT ON TABLE flowrules._connector_changes IS
	'Internal: what the operator changed in flowrules.connectors and flowrules.hand_written';
SELECT pg_extension_config_dump('flowrules._connector_changes', '');

CREATE OR REPLACE VIEW flowrules._images AS
SELECT * FROM (
	SELECT image_name, coalesce(c.is_filesource, s.resource_filter IS NULL) AS is_filesource,
		   nullif(coalesce(c.resource_filter, s.resource_filter)::text, 'false') AS resource_filter
	FROM flowrules._shipped_connectors s FULL JOIN flowrules._connector_changes c USING (image_name)
) image
WHERE is_filesource OR resource_filter IS NOT NULL;
COMMENT ON VIEW flowrules._images IS 'Internal: the images of both lists';

CREATE OR REPLACE VIEW flowrules.connectors AS
SELECT image_name FROM flowrules._images WHERE is_filesource;
COMMENT ON VIEW flowrules.connectors IS
	'The file-source images, without tag or digest; change it with INSERT, UPDATE and DELETE';

CREATE OR REPLACE VIEW flowrules.hand_written AS
SELECT image_name, resource_filter::jsonpath FROM flowrules._images
WHERE resource_filter IS NOT NULL;
COMMENT ON VIEW flowrules.hand_written IS
	'Other images that have hand-written bindings; change it with INSERT, UPDATE and DELETE';
COMMENT ON COLUMN flowrules.hand_written.image_name IS 'An image without its tag and digest';
COMMENT ON COLUMN flowrules.hand_written.resource_filter IS
	'Matches the resources that are kept if discovers leave them out';

-- A colon before the last slash is a registry's port.
CREATE OR REPLACE FUNCTION flowrules._image_name(image text)
RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN regexp_replace(split_part(image, '@', 1), ':[^/]*$', '');
COMMENT ON FUNCTION flowrules._image_name IS 'Internal: an image without its tag and digest';

CREATE OR REPLACE FUNCTION flowrules.is_filesource(image text)
RETURNS boolean
LANGUAGE sql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN EXISTS (SELECT FROM flowrules.connectors WHERE image_name = flowrules._image_name(image));
COMMENT ON FUNCTION flowrules.is_filesource IS
	'Says whether an image, with any tag or digest, is in flowrules.connectors';

-- A filter may be a path that finds something, or a condition.  If it cannot tell, or if jsonb
-- cannot hold the resource, it counts as a match, so that the binding is not lost.
CREATE OR REPLACE FUNCTION flowrules._is_hand_written(resource_filter jsonpath, resource text)
RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
	RETURN EXISTS (SELECT FROM jsonb_path_query(resource::jsonb - '_meta', resource_filter) item
				   WHERE item <> 'false');
EXCEPTION WHEN OTHERS THEN
	RETURN true;
END
$$;
COMMENT ON FUNCTION flowrules._is_hand_written IS 'Internal: applies a filter to a resource';

CREATE OR REPLACE FUNCTION flowrules._check_image(image text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	IF coalesce(image, '') !~ '^[[:graph:]]+$' OR image <> flowrules._image_name(image) THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('%L is not an image name without tag or digest', image),
			HINT = 'Write it like ghcr.io/estuary/source-s3. It then covers every tag and digest.';
	END IF;
END
$$;
COMMENT ON FUNCTION flowrules._check_image IS 'Internal: refuses what is no bare image name';

CREATE OR REPLACE FUNCTION flowrules._set_connector(image text, wanted boolean)
RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
	IF wanted = EXISTS (SELECT FROM flowrules.connectors WHERE image_name = image) THEN
		RETURN false;
	ELSIF NOT wanted THEN
		PERFORM flowrules._release_gates(image);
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
	IF TG_OP <> 'INSERT' AND OLD.image_name IS DISTINCT FROM NEW.image_name THEN
		PERFORM flowrules._set_connector(OLD.image_name, false);
	END IF;
	IF TG_OP = 'DELETE' THEN
		RETURN OLD;
	END IF;

	PERFORM flowrules._check_image(NEW.image_name);
	RETURN CASE WHEN flowrules._set_connector(NEW.image_name, true) OR TG_OP = 'UPDATE' THEN NEW END;
END
$$;
COMMENT ON FUNCTION flowrules._change_connectors IS 'Internal: makes flowrules.connectors writable';

CREATE OR REPLACE TRIGGER change INSTEAD OF INSERT OR UPDATE OR DELETE ON flowrules.connectors
FOR EACH ROW EXECUTE FUNCTION flowrules._change_connectors();
COMMENT ON TRIGGER change ON flowrules.connectors IS 'Stores the operator''s changes';

CREATE OR REPLACE FUNCTION flowrules._set_filter(image text, wanted jsonpath)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	removes boolean := wanted::text = 'false';
BEGIN
	IF wanted::text = coalesce((SELECT resource_filter FROM flowrules._images
								WHERE image_name = image), 'false') THEN
		RETURN false;
	ELSIF removes AND NOT flowrules.is_filesource(image) THEN
		PERFORM flowrules._release_gates(image);
	END IF;

	INSERT INTO flowrules._connector_changes VALUES (image, flowrules.is_filesource(image), wanted)
	ON CONFLICT (image_name) DO UPDATE SET resource_filter = wanted;
	PERFORM flowrules._log_operator(
		NULL, CASE WHEN removes THEN 'connector_removed' ELSE 'connector_added' END,
		CASE WHEN removes THEN format('removed the filter of %s', image)
			 ELSE format('set the filter of %s to %s', image, wanted) END);
	RETURN true;
END
$$;
COMMENT ON FUNCTION flowrules._set_filter IS
	'Internal: gives an image a filter, or none for "false"; says whether that changed anything';

CREATE OR REPLACE FUNCTION flowrules._change_hand_written()
RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF TG_OP <> 'INSERT' AND OLD.image_name IS DISTINCT FROM NEW.image_name THEN
		PERFORM flowrules._set_filter(OLD.image_name, 'false');
	END IF;
	IF TG_OP = 'DELETE' THEN
		RETURN OLD;
	END IF;

	PERFORM flowrules._check_image(NEW.image_name);
	-- The server prints a variable as $"name".  Nothing would give it a value.
	IF NEW.resource_filter IS NULL OR
	   regexp_replace(NEW.resource_filter::text, '"(\\.|[^"\\])*"', '"', 'g') LIKE '%$"%' THEN
		RAISE invalid_parameter_value USING
			MESSAGE = 'resource_filter must be a jsonpath without variables',
			HINT = 'Write it like $ ? (exists(@.path)). The path $ matches every binding.';
	END IF;
	RETURN CASE WHEN flowrules._set_filter(NEW.image_name, NEW.resource_filter) OR TG_OP = 'UPDATE'
				THEN NEW END;
END
$$;
COMMENT ON FUNCTION flowrules._change_hand_written IS
	'Internal: makes flowrules.hand_written writable';

CREATE OR REPLACE TRIGGER change INSTEAD OF INSERT OR UPDATE OR DELETE ON flowrules.hand_written
FOR EACH ROW EXECUTE FUNCTION flowrules._change_hand_written();
COMMENT ON TRIGGER change ON flowrules.hand_written IS 'Stores the operator''s changes';
