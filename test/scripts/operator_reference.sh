# docs/reference.md names every public object, column, setting and status item, every event
# action that the source can log, and every SQLSTATE that it can raise.

source test/tools/assert.sh
export LC_ALL=C

page=docs/reference.md
sql 'CREATE EXTENSION flowrules' 2>/dev/null

# assert_named WHAT NAMES: each stands in the page as code.
assert_named() {
	local name missing=
	[[ -n $2 ]] || fail "not ok: found no $1"
	for name in $2; do
		grep -qE "\`([^\`]*[( ])?${name}[\`(), ]" "$page" || missing+=" $name"
	done
	assert_equal "the reference has all $1" '' "$missing"
}

public="= 'flowrules'::regnamespace"
assert_named functions "$(sql "SELECT proname FROM pg_proc WHERE pronamespace $public AND proname !~ '^_'")"
assert_named 'arguments and results' "$(sql "
	SELECT unnest(proargnames) FROM pg_proc WHERE pronamespace $public AND proname !~ '^_'")"
assert_named 'views and their columns' "$(sql "
	SELECT unnest(ARRAY[relname, attname]) FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
	WHERE relnamespace $public AND relname !~ '^_' AND relkind IN ('r', 'v') AND attnum > 0")"
assert_named settings "$(sql "LOAD 'flowrules'; SELECT name FROM pg_settings WHERE name ~ '^flowrules'")"
assert_named 'status items' "$(sql 'SELECT item FROM flowrules.status()')"

c_source=$(find src -name '*.c' -exec cat {} + | tr -s '\n\t' '  ')
sql_source=$(cat src/sql/*.sql src/sql/install/*.sql | tr -s '\n\t' '  ')

# An action is written in an Event or in a reason's message, is passed to a function that takes one,
# or is a hold's state.
actions() {
	local takers
	takers=$(grep -oP '\w+(?=\([^()]*const char \*action\b)' <<<"$c_source" | paste -sd'|')
	{
		grep -oP '\[REASON_\w+\] = \{ ?\K"\w+"' <<<"$c_source"
		grep -oP '\.action = \K[^,}]*' <<<"$c_source"
		grep -oP "\b($takers)\([^\";{]*\K\"\w+\"" <<<"$c_source"
		grep -oP 'PERFORM flowrules\._log\w*\( ?\w+, \K[^,]*' <<<"$sql_source"
		sql "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = '_holds_state_check'"
	} | grep -oP "[\"']\K[a-z_]+(?=[\"'])" | sort -u
}
assert_equal 'the reference has just the actions of the source' "$(actions)" \
	"$(sed -n '/^## Event actions/,/^## /p' "$page" | cut -s -d'|' -f2 | grep -oP '\x60\K\w+(?=\x60)' | sort)"

# 39004 shares its name with 22004, which is the one that RAISE means.
sqlstates() {
	{
		grep -oP '(errcode\(|", )\KERRCODE_\w+' <<<"$c_source"
		grep -oP 'RAISE \K[a-z_]+(?= USING)' <<<"$sql_source"
	} | grep -wFf - "$(pg_config --sharedir)/errcodes.txt" | grep -oP '^(?!39004)\w{5}(?= +E )' | sort -u
}
assert_named SQLSTATEs "$(sqlstates)"
