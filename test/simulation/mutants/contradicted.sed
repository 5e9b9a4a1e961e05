# The opposite entry does not end a hold.
/^act(/,/^{/s/^{/{ if (rule == RULE_CONTRADICTED) return;/
