# A commit that matches no draft may lose what a pause owes.
# test reset_pause_edits
/^entries_at_stake(/,/^}/s/owed, races->orphans)/owed, NIL)/
