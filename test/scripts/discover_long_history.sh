# shellcheck shell=bash
# Of a million history rows, lost_bindings() reads only those of file sources, and its memory does
# not grow with a capture's history.

source test/tools/assert.sh

[[ -r /proc/self/status ]] || skip "there is no /proc"

# Every tenth row is of acme/long, which loses a binding and gets it back 50,000 times. The rest
# are of 1,000 Postgres captures.
sql "$(
	cat <<-'SQL'
		\i test/flow/scenes/file_sources.sql
		SELECT story.given('acme/short', s3((x_and_y())[:1])), turns('acme/short', 1),
			story.given('acme/long', s3('{}'));
		CREATE EXTENSION flowrules;

		CREATE FUNCTION id(n integer) RETURNS macaddr8 LANGUAGE sql IMMUTABLE
		RETURN lpad(to_hex(n), 16, '0')::macaddr8;

		SET session_replication_role = replica;
		ALTER TABLE publication_specs SET UNLOGGED, SET (autovacuum_enabled = off);
		INSERT INTO live_specs (id, catalog_name, spec_type, spec, connector_image_name)
		SELECT id(n), 'acme/other/' || n, 'capture', '{}', 'ghcr.io/estuary/source-postgres'
		FROM generate_series(1, 1000) n;

		SELECT id AS long, agent.system_user_id() AS system, s3('{}') AS without,
			s3(ARRAY[story.writes('acme/x', 'bucket/x/', backfill => 7)]) AS with
		FROM agent.live('acme/long') \gset
		INSERT INTO publication_specs (live_spec_id, pub_id, user_id, detail, spec)
		SELECT CASE WHEN n % 10 = 0 THEN :'long' ELSE id(n / 1001 + 1) END, id(n), :'system',
			CASE WHEN n % 20 <> 10 THEN 'auto-discover changes (' END,
			CASE n % 20 WHEN 10 THEN :'with' WHEN 0 THEN :'without' ELSE '{}' END::json
		FROM generate_series(1, 1000000) n;
		UPDATE publication_specs SET spec = replace(spec::text, '7', '8')::json
		WHERE (live_spec_id, pub_id) = (:'long', id(999990));
		ANALYZE publication_specs, live_specs;
	SQL
)" --set ECHO=none >/dev/null
export PGDATABASE=regress_stock

# VmPeak is the most memory that the backend has ever had, and a short history sets the baseline.
measured=$(
	sql "$(
		cat <<-'SQL'
			\set peak 'substring(pg_read_file(''/proc/self/status'') FROM ''VmPeak:\\s*(\\d+)'')::integer'
			\set read '(SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = ''publication_specs'')'
			SET jit = off;
			BEGIN;
			SELECT count(*) FROM flowrules.lost_bindings('acme/short') \gset
			SELECT :peak AS peak_before, :read AS read_before \gset
			SELECT string_agg(concat_ws(':', capture, target, binding -> 'backfill'), ',') AS lost
			FROM flowrules.lost_bindings() \gset
			SELECT :'lost', :read - :read_before, :peak - :peak_before;
		SQL
	)"
)
IFS='|' read -r lost rows growth <<<"$measured"

assert_equal "each lost binding is listed once, in its latest form" \
	acme/long:acme/x:8,acme/short:acme/x "$lost"
# It reads five rows again, to see that neither lone binding was a root.
assert_sql "it read the history of the file sources, and no other row" "$rows" \
	"SELECT count(*) + 5 FROM publication_specs
	WHERE live_spec_id IN ((agent.live('acme/long')).id, (agent.live('acme/short')).id)"
echo "rows read: $rows; growth: $growth kB"
((growth < 1024)) || fail "not ok: a history of 100,000 rows grew the backend by $growth kB"
