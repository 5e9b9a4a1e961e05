# A new requirement that names no projection is not refused.
# seed 5143
/^act(/,/^{/s/^{/{ if (rule == RULE_NEW_REQUIREMENT) return;/
