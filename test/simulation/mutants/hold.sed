# An entry that the publication lifted opens no hold.
/^add_lifts(/,/^{/s/^{/{ return;/
