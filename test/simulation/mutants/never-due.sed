# No hold falls due.
# seed 40022
/^while_requirement_is_missing(/,/^}/s/entry->hold->is_due/false/
