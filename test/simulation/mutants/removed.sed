# A user's removal of an entry does not end its hold.
/^act(/,/^{/s/^{/{ if (rule == RULE_REMOVED) return;/
