# A requirement that a reset strands is not lifted by amending.
/^act(/,/^{/s/^{/{ if (rule == RULE_LIFT) return;/
