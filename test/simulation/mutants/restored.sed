# No hold is closed as restored.
/^act(/,/^{/s/^{/{ if (rule == RULE_RESTORED) return;/
