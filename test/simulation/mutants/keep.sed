# An auto-discover's commit is not rewritten.
/^keep_hand_written(/,/^{/s/^{/{ return;/
