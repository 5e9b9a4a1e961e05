# A return makes editors stale.
# seed 40020
/^means_what_it_meant(/,/^{/s/^{/{ return false;/
