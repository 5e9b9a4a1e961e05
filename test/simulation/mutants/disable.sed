# The policies that disable are not applied.
/^act(/,/^{/s/^{/{ if (rule == RULE_DISABLE) return;/
