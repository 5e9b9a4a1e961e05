# Prepare keeps no record of a user's model as it was submitted.
# test reset_races
/^note_submission(/,/^}/s/preparation->publication == NULL/true/
