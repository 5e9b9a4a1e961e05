# A renamed column is not kept.
# seed 40060
/^may_lose_renames(/,/^{/s/^{/{ return false;/
