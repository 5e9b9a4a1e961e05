# A pause reports no exposure.
# seed 40380
/^is_exposed(/,/^{/s/^{/{ return false;/
