# A history row with several streams passes for a discover of a file source.
# test discover_past
/^recall_history(/,/^}/s/list_length(published->bindings) != 1/false/
