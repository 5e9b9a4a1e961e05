# Settle does not look for a "held" that only the draft shows.
# test reset_accidents
/^draft_may_carry_entries(/,/^{/s/^{/{ return false;/
