# Several bindings of a file source are not known for hand-written.
# test discover_gate
/^is_all_hand_written(/,/^{/s/^{/{ return false;/
