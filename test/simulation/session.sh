# shellcheck shell=bash
# What the simulation's tools share. Source it after test/tools/common.sh.

batch_size=500

# check_numbers SEED [COUNT]...
check_numbers() {
	local count
	[[ $1 =~ ^(0|[1-9][0-9]{0,11})$ ]] || die "the seed must be a whole number of up to 12 digits"
	for count in "${@:2}"; do
		[[ $count =~ ^[1-9][0-9]{0,8}$ ]] || die "\"$count\" is not a positive whole number"
	done
}

# in_simulation SEED PSQL-ARGUMENT...: the two variants of the host take turns, batch by batch.
in_simulation() {
	local variants=(older newer)
	psql --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 \
		--set database="simulation_${job:-0}" --set variant="${variants[$1 / batch_size % 2]}" \
		--file test/flow/flowrules.sql --file test/simulation/load.sql "${@:2}"
}
