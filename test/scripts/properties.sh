# shellcheck shell=bash
# The properties in test/unit/subjects hold for seeded inputs from test/unit/grammar.txt.

set -euo pipefail

program=$(test/tools/fuzz-build properties "${CLUSTER_DIR:-.}")
for subject in json materialization captures collection strings; do
	echo "$subject:"
	"$program" "$subject" "${SEED:-1}" "${RUNS:-5000}"
done
