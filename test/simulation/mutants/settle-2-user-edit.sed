# A user's own entry, or their removal of one, does not supersede its hold.
/^settling_supersede(/,/^{/s/^{/{ if (holding->binding != NULL) return;/
