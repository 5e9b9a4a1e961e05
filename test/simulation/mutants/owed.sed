# A pause notes nothing.
# seed 40242
/^is_owed(/,/^{/s/^{/{ return false;/
