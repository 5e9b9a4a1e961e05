# A task that ran with an excluded field during a pause is not named.
/^act(/,/^{/s/^{/{ if (rule == RULE_EXPOSED) return;/
