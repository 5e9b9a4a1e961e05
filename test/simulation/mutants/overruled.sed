# The hold of a requirement that is overruled stays open, and nothing quotes it.
# test reset_races
/^next_hold_state(/,/^}/s/ || entry->is_stale//
