# The record of a submission takes a copy that Prepare has added for a user's model.
# test reset_races
/^note_submission(/,/^}/s/!edit_is_current_copy(/true || edit_is_current_copy(/
