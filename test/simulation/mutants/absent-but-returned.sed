# An auto-discover speaks for a binding that was taken out before it ran.
# test discover_past
/^recall_status(/,/^}/s/outlived = bindings_in(outlived, \*spec);/;/
