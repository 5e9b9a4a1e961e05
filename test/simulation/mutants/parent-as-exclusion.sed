# A parent that has its name back is recovered once more, as its user's exclusion.
# test simulation_replays
/^has_parent(/,/^{/s/^{/{ return false;/
