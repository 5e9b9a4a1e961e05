# An entry of a version that was never built is put back.
# test simulation_replays
/^is_of_unbuilt_version(/,/^{/s/^{/{ return false;/
