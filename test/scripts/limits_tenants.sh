# shellcheck shell=bash
# One tenant's extreme reader neither fails nor stalls another tenant's reset, or the return that
# follows, under a cap on memory. A plain reader beside it is served as ever.

source test/scripts/limits/capped.sh 12
source test/scripts/limits/readers.sh

# Each requirement but "total" is of a field that does not return.
total="'\"total\":{}'"
others() {
	echo "$total || ',' || extreme.items('\"f%s\":{}', 1, $1)"
}

survives bindings '10000 held' '10000 returning' "extreme.items(extreme.reads('t%1\$s', $total), 1, 10000)"
survives nesting '1 held' '1 returning' "extreme.reads('t', '\"total\":' || extreme.nested(5000))"
survives long-field '1 held' '1 held' "extreme.reads('t', '\"' || extreme.noise(100000) || '\":{}')"
survives entries '5001 held' '5000 held, 1 returning' \
	"extreme.reads('t', $(others 5000), ',\"notes\":[' || repeat('0,', 15000000) || '0]')"
survives twins '5001 held' '5000 held, 1 returning' \
	"extreme.items(extreme.reads('t', '', ',\"disable\":true'), 1, 99999) || ',' || extreme.reads('t', $(others 5000))"

# The longest name that the host can index leaves no room in an index for its collection's.
name=$(sql "SELECT left(extreme.noise(2700), $((2684 - 12)))")
survives "$name" '1 held' '1 returning' "extreme.reads('t', $total)"

# Past a limit the reader is left to the agent.
survives long-table declined declined "extreme.reads(extreme.noise(1000000), $(others 2000))"
survives all-entries declined declined "extreme.items(extreme.reads('t%1\$s', $(others 100)), 1, 20000)"
survives too-many declined declined "extreme.items(extreme.reads('t%1\$s', $total), 0, 100000)"
survives too-large declined declined "extreme.reads('t', $total) || repeat(' ', 32 << 20)"
