# What a pause owes does not follow a binding to another collection.
# test reset_pause_edits
/^owed_to_copy(/,/^}/s/owed != NIL ?/true ?/
