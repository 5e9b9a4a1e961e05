# A build that was under way removes a requirement that a sweep has put back after a pause.
# test simulation_replays
/^recover_from_race(/,/^}/s/!versions->is_prepared/false/
