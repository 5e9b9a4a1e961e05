# A gate opens over hand-written bindings when the rule stops applying.
# test discover_release
/^stays_closed(/,/^{/s/^{/{ return false;/
