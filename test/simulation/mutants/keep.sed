# An auto-discover's commit is not rewritten.
# seed 40541
/^keep_hand_written(/,/^{/s/^{/{ return;/
