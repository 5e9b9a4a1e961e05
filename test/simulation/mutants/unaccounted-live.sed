# A binding that has left its draft is accounted for if the live task has it.
# test simulation_replays
/^accidents_list_entries(/,/^}/s/drafted == NULL/b->given == NULL/
