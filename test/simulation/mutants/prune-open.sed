# The events of an open hold are pruned.
# test operator_support
/FUNCTION flowrules._finish_sweep(/,/^END/s/h.id = e.hold_id AND h.closed_at IS NULL/false/
