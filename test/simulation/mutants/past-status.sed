# A controller's status says nothing of earlier discovers.
# test discover_findings
/^recall_status(/,/^{/s/^{/{ return;/
