# A commit that matches no draft may lose what Prepare has lifted.
# test simulation_replays
/^entries_at_stake(/,/^}/s/add_withdrawn(races);/;/
