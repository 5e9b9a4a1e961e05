# A copy that may date from a hold is not refused.
/^act(/,/^{/s/^{/{ if (rule == RULE_IN_DOUBT) return;/
