# No hold is closed as superseded.
/^settling_supersede(/,/^{/s/^{/{ return;/
