# The history says nothing of earlier discovers.
# test discover_queries
/^recall_history(/,/^{/s/^{/{ return;/
