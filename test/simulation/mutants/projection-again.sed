# A projection that the agent deleted is not put back.
/^act(/,/^{/s/^{/{ if (rule == RULE_PROJECTION_AGAIN) return;/
