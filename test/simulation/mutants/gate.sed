# No gate closes.
/^decide_state(/,/^{/s/^{/{ return GATE_OPEN;/
