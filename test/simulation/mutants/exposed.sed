# A task that ran with an excluded field during a pause is not named.
# seed 5500
/^act(/,/^{/s/^{/{ if (rule == RULE_EXPOSED) return;/
