# A commit that matches no draft may lose what Prepare has lifted.
# test simulation_replays
/^accidents_begin(/,/^}/s/list_concat(find_moved(accidents),/list_concat(list_truncate(find_moved(accidents), 0),/
