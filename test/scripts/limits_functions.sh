# shellcheck shell=bash
# The public functions cope with an extreme model, or refuse it, under a cap on memory.

source test/scripts/limits/capped.sh 12

# keeps WHAT EXPECTED BEFORE AFTER, where the last two are SQL for the text of the bindings.
keeps() {
	assert_sql "$1" "$2" "SELECT extreme.keep($3, $4)"
}

# many RESOURCE FIRST LAST
many() {
	echo "extreme.items(extreme.writes('$1'), $2, $3)"
}

root="extreme.writes('{\"stream\":\"root\"}')"
stream='{"stream":"%s"}'

keeps '100,000 bindings in another order' 100000 "$(many "$stream" 1 100000)" "$(many "$stream" 99999 1)"
keeps 'one binding more' '54000: The model has more than 100000 bindings.' \
	"$(many "$stream" 0 100000)" "$root"
keeps '100,000 copies of one binding' 100000 \
	"$(many '{"stream":"a"}' 1 100000)" "$(many '{"stream": "a"}' 1 99999)"
keeps '100,000 paths for one resource' 100000 \
	"$(many '{"_meta":{"path":["a%s"]}}' 1 50000)" "$(many '{"_meta":{"path":["b%s"]}}' 1 50000)"
keeps 'a resource of 200,000 members in another order' 1 \
	"extreme.writes('{' || extreme.items('\"%s\":0', 1, 200000) || '}')" \
	"extreme.writes('{' || extreme.items('\"%s\":0', 200000, 1) || '}')"
keeps 'a resource 5,000 levels deep' 2 "extreme.writes(extreme.nested(5000))" "$root"
keeps 'a name of 31 MB' 2 "extreme.writes('{\"stream\":\"' || repeat('x', 31 << 20) || '\"}')" "$root"
keeps 'a name of 32 MB' '54000: The model is larger than 32 MB.' \
	"extreme.writes('{\"stream\":\"' || repeat('x', 32 << 20) || '\"}')" "$root"

# The predictor's own tests pass each of its limits. Here they do so under the cap.
psql --no-psqlrc --echo-all --quiet <sql/fields_limits.sql >"$CLUSTER_DIR/output" 2>&1
diff expected/fields_limits.out "$CLUSTER_DIR/output" || fail "not ok: the predictor's limits"
