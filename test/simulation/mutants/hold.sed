# No hold opens.
# seed 40021
/^needs_hold(/,/^{/s/^{/{ return false;/
