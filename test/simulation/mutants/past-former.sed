# A dropped table that a file brings back is protected.
# test discover_findings
/^recall_former_bindings(/,/^{/s/^{/{ return;/
