# The hold of a binding or task that is gone stays open.
/^settling_supersede(/,/^{/s/^{/{ if (holding->binding == NULL) { holding->hold->state = HOLD_SUPERSEDED; return; }/
