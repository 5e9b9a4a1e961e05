# Undo overwrites what the user has edited since.
# test reset_undo
/^undo_edit(/,/^}/s/!edit_is_current(edit, spec)/spec == NULL/
