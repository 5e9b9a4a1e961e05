# A draft stays as it was prepared.
# seed 40040
/^undo_edits(/,/^{/s/^{/{ return;/
