# An auto-discover's commit is not rewritten.
/^keep_dropped_bindings(/,/^{/s/^{/{ return;/
