# A commit does not use a consent up.
/^act(/,/^{/s/^{/{ if (rule == RULE_CONSENT_USED) return;/
