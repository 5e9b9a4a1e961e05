# shellcheck shell=bash
# The operator's changes to both lists of images, the gates and the findings survive a dump and restore.

source test/tools/assert.sh

sql "\\i test/flow/scenes/file_sources.sql
	CREATE EXTENSION flowrules;
	INSERT INTO flowrules.connectors VALUES ('registry.example/source-nfs');
	DELETE FROM flowrules.connectors WHERE image_name = 'ghcr.io/estuary/source-gcs';
	INSERT INTO flowrules.hand_written VALUES ('ghcr.io/estuary/source-http-ingest', '$.path');
	DELETE FROM flowrules.hand_written WHERE image_name LIKE '%db2-batch';
	SELECT story.discover('acme/root/s3', connector => 'source-s3', config => '{\"bucket\":\"old\"}'),
		story.publish(), due_turns('acme/root/s3');" \
	--set ECHO=none >/dev/null
lists='TABLE flowrules.connectors ORDER BY 1; TABLE flowrules.hand_written ORDER BY 1'
images=$(sql "$lists" --dbname regress_stock)

for format in plain custom; do
	createdb "$format"
	pg_dump --format "$format" --file "$CLUSTER_DIR/dump" regress_stock
	export PGDATABASE=$format
	if [[ $format == plain ]]; then
		psql --quiet --set ON_ERROR_STOP=1 --file "$CLUSTER_DIR/dump" >/dev/null
	else
		pg_restore --exit-on-error --dbname "$format" "$CLUSTER_DIR/dump"
	fi

	assert_sql "$format: the lists are the same" "$images" "$lists"
	sql "SELECT story.given('acme/added', s3(image => 'registry.example/source-nfs:v1')),
		story.given('acme/removed', s3(image => 'source-gcs')), story.given('acme/shipped', s3())" >/dev/null
	assert_sql "$format: Gate follows it" 'acme/added acme/root/s3 acme/shipped' \
		"SELECT string_agg(catalog_name, ' ' ORDER BY catalog_name) FROM live_specs
		WHERE spec_type = 'capture' AND gated(catalog_name)"
	sql "SELECT story.edit('acme/root/s3', '{endpoint,connector,config,bucket}', '\"new\"'),
		story.publish(), due_turns('acme/root/s3')" >/dev/null
	assert_sql "$format: a root still follows its config" new/ "SELECT streams(story.live('acme/root/s3'))"
done
