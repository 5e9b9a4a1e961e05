# A file does not get the live counter.
/^act(/,/^{/s/^{/{ if (rule == RULE_GIVE_COUNTER) return;/
