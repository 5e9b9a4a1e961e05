# What a pause owes does not follow a binding to another task.
# test reset_pause_edits
/^owed_to_copy(/,/^{/s/^{/{ return NIL;/
