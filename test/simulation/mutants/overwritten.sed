# A policy that a build in flight overwrote is not applied again.
# seed 4162
/^act(/,/^{/s/^{/{ if (rule == RULE_OVERWRITTEN) return;/
