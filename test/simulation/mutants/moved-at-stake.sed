# A commit that matches no draft may lose what Prepare has lifted.
# test reset_races
/^find_stakes(/,/^}/s/state_moved_entries(.*races->task))/NIL)/
