# An entry that the publication lifted opens no hold.
/^hold_lifted_entry(/,/^{/s/^{/{ return;/
