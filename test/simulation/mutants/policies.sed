# No policy is applied.
/^apply_policy(/,/^{/s/^{/{ return;/
