# Keep does not put the edges back.
# test discover_keep
/^take_back(/,/^}/s/host_restore_targets(write->before);/;/
