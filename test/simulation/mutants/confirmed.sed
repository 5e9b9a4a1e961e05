# An entry that Prepare moved is given up, since the agent cannot have taken it from "fields".
# test simulation_replays
/^accident_is_plausible(/,/^}/s/if (e->is_confirmed)/if (false)/
