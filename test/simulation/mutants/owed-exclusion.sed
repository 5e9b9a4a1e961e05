# A released requirement displaces an exclusion that a pause owes.
# test simulation_replays
/^recover_from_pause(/,/^}/s/requirement->is_stale = true/requirement->is_stale = false/
