# An interactive discover's draft is not rewritten.
/^keep_drafted_bindings(/,/^{/s/^{/{ return;/
