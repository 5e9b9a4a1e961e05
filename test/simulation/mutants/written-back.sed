# A lift counts only while the agent may have loaded it.
/^lift_counts(/,/^}/s/return may_be_loaded ||/return may_be_loaded; (void)/
