# A file does not get the live counter.
# seed 1380
/^act(/,/^{/s/^{/{ if (rule == RULE_GIVE_COUNTER) return;/
