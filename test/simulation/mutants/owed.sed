# A pause notes nothing.
# seed 9600082
/^is_owed(/,/^{/s/^{/{ return false;/
