# Nothing is lifted from a draft.
/^act(/,/^{/s/^{/{ if (rule == RULE_LIFT_FROM_DRAFT) return;/
