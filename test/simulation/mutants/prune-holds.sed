# A closed hold is never pruned.
# test operator_pruning
/FUNCTION flowrules._finish_sweep(/,/^END/s/closed_at < now() - retention/false/
