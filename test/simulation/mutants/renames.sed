# A renamed column is not kept.
# seed 9600000
/^may_lose_renames(/,/^{/s/^{/{ return false;/
