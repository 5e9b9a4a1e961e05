# The hold of a requirement that is overruled stays open, and nothing quotes it.
# test simulation_replays
/^next_hold_state(/,/^}/s/ || entry->is_stale//
