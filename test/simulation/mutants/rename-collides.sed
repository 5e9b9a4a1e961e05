# A kept rename blocks a column of its own name for good.
# test reset_projections
/^collides(/,/^{/s/^{/{ return false;/
