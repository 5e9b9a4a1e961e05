# The entries of a copied task count as new.
/^vouch_for(/,/^{/s/^{/{ return false;/
