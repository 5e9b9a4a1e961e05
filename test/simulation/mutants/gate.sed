# No gate closes.
# seed 40540
/^decide_state(/,/^{/s/^{/{ return GATE_OPEN;/
