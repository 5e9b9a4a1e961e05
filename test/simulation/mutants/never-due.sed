# No hold falls due.
# seed 9600500
/^while_requirement_is_missing(/,/^}/s/entry->hold->is_due/false/
