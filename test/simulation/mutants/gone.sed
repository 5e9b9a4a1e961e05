# The hold of a binding or task that is gone stays open.
/^act(/,/^{/s/^{/{ if (rule == RULE_GONE) return;/
