# shellcheck shell=bash
# The stories about discovers have the same outcomes on the newer host as on the older.

source test/tools/assert.sh

for name in discover_{findings,gate,roots,collections,keep,review,user,others,recovery,malformed}; do
	psql --echo-all --quiet --set variant=newer <"sql/$name.sql" &>"$CLUSTER_DIR/$name.out"
	diff -u "expected/$name.out" "$CLUSTER_DIR/$name.out" || fail "not ok: $name"
	PGDATABASE=regress_stock assert_sql "$name, on a host that has sealed drafts" 1 \
		"SELECT count(*) FROM pg_attribute WHERE attname = 'draft_content_hash'"
done
