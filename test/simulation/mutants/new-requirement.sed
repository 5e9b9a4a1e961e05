# A new requirement that names no projection is not refused.
/^act(/,/^{/s/^{/{ if (rule == RULE_NEW_REQUIREMENT) return;/
