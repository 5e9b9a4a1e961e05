# shellcheck shell=bash
# A backend does not grow over many calls of the functions and the triggers, failing ones
# included. ROUNDS says how often each step of test/scripts/memory/rounds.sql is taken.
# setting: autovacuum=off

source test/tools/assert.sh

[[ -r /proc/self/status ]] || skip "there is no /proc"

rounds=${ROUNDS:-100}
export PGDATABASE=memory PGOPTIONS='-c client_min_messages=error'
psql --quiet --dbname=postgres --set ON_ERROR_STOP=1 --set database=$PGDATABASE \
	--file test/flow/flowrules.sql --file test/scripts/memory/rounds.sql >/dev/null

# Plays twenty rounds that many times, and prints the memory after each.
play() {
	for ((i = 0; i < $1; i++)); do echo 'VACUUM; CALL rounds.play(20); TABLE rounds.memory;'; done
}

# The first three fill the caches.
samples=$(sql "$(play $((3 + rounds / 20)))" --field-separator=' ')
read -r warm_contexts warm_resident < <(sed -n 3p <<<"$samples")
read -r contexts resident < <(tail -n 1 <<<"$samples")
contexts=$((contexts - warm_contexts)) resident=$((resident - warm_resident))

sql "SELECT count(*) * $rounds || ' steps with a ' || kind FROM rounds.steps GROUP BY kind ORDER BY kind"
echo "growth: $contexts kB in memory contexts, $resident kB resident"
((contexts < 32 && resident < 2048)) || fail "not ok: the backend grew"
