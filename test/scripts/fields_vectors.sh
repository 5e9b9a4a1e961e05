# shellcheck shell=bash
# The predicted fields of each model in test/vectors are those that Flow's validator gave.

exec test/tools/vectors test/vectors
