# shellcheck shell=bash disable=SC2154
# What branch-mutants and simulate-mutants share. Source it after common.sh, under "cluster".

copy=$CLUSTER_DIR/mutant
export TEST_TIMEOUT=120

# Fills $copy with what a build needs, for the caller to mutate.
copy_sources() {
	mkdir "$copy"
	cp -R --parents Makefile ./*.control src test/test.mk "$copy"
}

# Puts a build of $copy in the place of the cluster's extension.
install_copy() {
	COPT=-w quietly "$tools/build" "$CLUSTER_INSTALL" "$copy"
}

# regress_passes FILE, which is a regression test or an isolation spec.
regress_passes() {
	TALLY=$(mktemp "$CLUSTER_DIR/tally.XXXXXX") "$tools/regress" "$1" >"$CLUSTER_DIR/outcome"
	grep --quiet '^ok ' "$CLUSTER_DIR/outcome"
}
