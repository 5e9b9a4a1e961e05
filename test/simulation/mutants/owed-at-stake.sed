# A commit that matches no draft may lose what a pause owes.
# test reset_pause_edits
/^find_stakes(/,/^}/s/owed, races->orphans)/owed, NIL)/
