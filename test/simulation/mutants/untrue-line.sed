# The history says that an exclusion was removed, unless the agent's accident put it back.
# test simulation_replays
/^untrue_lines(/,/^}/s/accident != NO_ACCIDENT/accident == DROPPED_BY_AGENT/
