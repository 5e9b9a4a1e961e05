# A user's own entry, or their removal of one, does not supersede its hold.
/^supersede(/,/^{/s/^{/{ if (holding->binding != NULL) return;/
