# A hold is pruned while its policy stands.
# test operator_pruning
/FUNCTION flowrules._finish_sweep(/,/^END/s/ AND NOT policy_stands//
