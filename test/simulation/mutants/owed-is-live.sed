# An entry that a pause owes is no ground for a lift.
# test reset_pause_edits
/^live_entry(/,/^}/s/owed, f->task->owed)/owed, NIL)/
