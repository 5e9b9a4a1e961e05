# shellcheck shell=bash
# The tables of src/reset/decide.c give the actions in test/unit/decisions/cases.txt, and keep their
# invariants on seeded facts. Their comment, enum Rule and docs/internals.md have the same rows.

set -euo pipefail

in_enum() {
	sed -nE '/^typedef enum Rule$/,/^}/ s/^\tRULE_([A-Z_]+),.*/\1/p' src/reset/decide.h
}

in_comment() {
	sed -nE '1,/^ \*\/$/ s/^ \*\t([A-Z_]+)\t.*/\1/p' src/reset/decide.c
}

in_docs() {
	sed -nE '/^## The decision table$/,/^## / s/^\| .([A-Z_]+). \|.*/\1/p' docs/internals.md
}

status=0
diff -u --label 'enum Rule' --label 'the comment in decide.c' <(in_enum) <(in_comment) || status=1
diff -u --label 'enum Rule' --label docs/internals.md <(in_enum) <(in_docs) || status=1

mapfile -t rules < <(in_enum)
program=$(test/tools/fuzz-build decisions "${CLUSTER_DIR:-.}")
"$program" "${SEED:-1}" "${RUNS:-200000}" "${rules[@]}"
exit $status
