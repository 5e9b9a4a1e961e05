# shellcheck shell=bash
# The demo reaches its end, fits a terminal of 100 columns, and fails when an outcome is wrong.

source test/tools/assert.sh

output=$(psql --file test/demo/demo.sql 2>&1) || fail "not ok: the demo fails" "$output"
assert_equal "the demo reaches its end" "Every outcome was as expected." "$(tail -n 1 <<<"$output")"
assert_equal "each story is told twice" "STOCK FLOWRULES STOCK FLOWRULES STOCK FLOWRULES" \
	"$(grep -oE '(STOCK|FLOWRULES)$' <<<"$output" | xargs)"
assert_equal "no line is over 100 columns" "" "$(grep -E '.{101}' <<<"$output")"

# The stock host's answers, where those of flowrules are expected.
assert_fails "a wrong outcome is an error" "wrong outcome: publication" \
	psql --set ON_ERROR_STOP=1 --set flowrules=on --set title=wrong --file test/demo/stage.sql \
	--command "SELECT demo.check('publication', '{buildFailed}', '{buildFailed}', '{success}')"
