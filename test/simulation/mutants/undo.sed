# A draft stays as it was prepared.
# seed 9600020
/^undo_edits(/,/^{/s/^{/{ return;/
