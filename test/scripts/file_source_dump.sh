# shellcheck shell=bash
# An image that the operator added, and one that they removed, stay so through a dump and restore.

source test/tools/assert.sh

sql "\\i test/flow/scenes/file_sources.sql
	CREATE EXTENSION flowrules;
	INSERT INTO flowrules.connectors VALUES ('registry.example/source-nfs');
	DELETE FROM flowrules.connectors WHERE image_name = 'ghcr.io/estuary/source-gcs';" \
	--set ECHO=none >/dev/null
images=$(sql 'TABLE flowrules.connectors ORDER BY 1' --dbname regress_stock)

for format in plain custom; do
	createdb "$format"
	pg_dump --format "$format" --file "$CLUSTER_DIR/dump" regress_stock
	export PGDATABASE=$format
	if [[ $format == plain ]]; then
		psql --quiet --set ON_ERROR_STOP=1 --file "$CLUSTER_DIR/dump" >/dev/null
	else
		pg_restore --exit-on-error --dbname "$format" "$CLUSTER_DIR/dump"
	fi

	assert_sql "$format: the list is the same" "$images" 'TABLE flowrules.connectors ORDER BY 1'
	sql "SELECT story.given('acme/added', s3(image => 'registry.example/source-nfs:v1')),
		story.given('acme/removed', s3(image => 'source-gcs')), story.given('acme/shipped', s3())" >/dev/null
	assert_sql "$format: Gate follows it" 'acme/added acme/shipped' \
		"SELECT string_agg(catalog_name, ' ' ORDER BY catalog_name) FROM live_specs
		WHERE spec_type = 'capture' AND NOT discovers_by_itself(spec)"
done
