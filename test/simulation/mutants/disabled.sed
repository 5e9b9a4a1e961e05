# A hold stays open after its policy is built.
/^act(/,/^{/s/^{/{ if (rule == RULE_DISABLED) return;/
