# No hold is closed as superseded.
/^supersede(/,/^{/s/^{/{ return;/
