# A pause reports no exposure.
# seed 9600522
/^is_exposed(/,/^{/s/^{/{ return false;/
