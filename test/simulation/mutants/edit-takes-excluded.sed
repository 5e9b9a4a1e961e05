# A draft that takes an excluded field out of its collection is not prepared.
# test simulation_replays
/^may_lose_excluded_field(/,/^{/s/^{/{ return false;/
