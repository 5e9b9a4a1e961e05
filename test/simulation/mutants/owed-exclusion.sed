# A held requirement displaces an exclusion that the agent has deleted.
# test simulation_replays
/^overrule_held(/,/^}/s/requirement->is_stale = true/requirement->is_stale = false/
