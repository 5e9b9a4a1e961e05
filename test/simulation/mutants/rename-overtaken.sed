# A build that was under way removes a rename that a sweep has put back.
# test simulation_replays
/^kept_projections(/,/^{/s/^{/{ return NIL;/
