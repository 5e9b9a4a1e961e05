# An exclusion that the agent deleted is not put back.
/^act(/,/^{/s/^{/{ if (rule == RULE_KEEP_AGAIN) return;/
