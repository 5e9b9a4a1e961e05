# A pause takes a copy that a Test has left in the draft for a user's model.
# test reset_races
/^note_draft_while_paused(/,/^}/s/!edit_is_current_copy(/true || edit_is_current_copy(/
