# A moved entry is looked for by a path that Prepare has given to another binding.
# test simulation_replays
/^follow_given_path(/,/^{/s/^{/{ return;/
