# A consent has no effect.
/^act(/,/^{/s/^{/{ if (rule == RULE_ABORT_ACCEPTED) return;/
