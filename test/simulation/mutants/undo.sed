# A draft's edits are not taken back.
/^undo_if_idle(/,/^{/s/^{/{ return;/
