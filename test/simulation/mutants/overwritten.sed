# A policy that a build in flight overwrote is not applied again.
/^act(/,/^{/s/^{/{ if (rule == RULE_OVERWRITTEN) return;/
