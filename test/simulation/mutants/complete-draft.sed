# A draft does not get the entry of a field that it brings back.
/^act(/,/^{/s/^{/{ if (rule == RULE_COMPLETE_DRAFT) return;/
