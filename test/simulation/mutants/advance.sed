# A return makes every open editor stale.
/^act(/,/^{/s/^{/{ if (rule == RULE_ADVANCE) return;/
