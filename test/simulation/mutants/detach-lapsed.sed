# detach() puts a lapsed requirement back.
# test operator_detach
/^is_taken_out(/,/^}/s/open_state_of(e) == HOLD_LAPSED/false/
