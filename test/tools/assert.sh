# shellcheck shell=bash
# Assertions for the shell tests in test/scripts. The first one that fails ends the test.
#
# A shell test has a cluster to itself, and runs from the project's root. It may have these comments:
#   "# requires: EXTENSION"   skips it on a server without that extension
#   "# setting: NAME=VALUE"   starts the server with that setting
#   "# crashes: allowed"      lets it kill a backend; any other crash fails it

set -euo pipefail

# sql STATEMENTS [PSQL OPTION]...: prints bare rows, and fails at the first error.
sql() {
	psql --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "${@:2}" <<<"$1"
}

fail() {
	printf '%s\n' "$@" "The server's log ends:" >&2
	tail -n 20 "$CLUSTER_LOG" >&2
	exit 1
}

# skip REASON
skip() {
	echo "$1"
	exit 77
}

# assert_equal WHAT EXPECTED ACTUAL
assert_equal() {
	[[ $2 == "$3" ]] || fail "not ok: $1" "  expected: $2" "  actual:   $3"
	echo "ok: $1"
}

# assert_sql WHAT EXPECTED QUERY
assert_sql() {
	local actual
	actual=$(sql "$3") || fail "not ok: $1"
	assert_equal "$1" "$2" "$actual"
}

# assert_fails WHAT TEXT COMMAND...: the command fails, and its output has the text.
assert_fails() {
	local output
	! output=$("${@:3}" 2>&1) || fail "not ok: $1" "  it succeeded"
	[[ $output == *"$2"* ]] || fail "not ok: $1" "  expected: $2" "  actual:   $output"
	echo "ok: $1"
}

# await_sql WHAT EXPECTED QUERY: as assert_sql, for work in the background; waits up to 90 s.
await_sql() {
	local deadline=$((SECONDS + 90))
	while ((SECONDS < deadline)) && [[ $(sql "$3" 2>/dev/null) != "$2" ]]; do sleep 0.2; done
	assert_sql "$@"
}
