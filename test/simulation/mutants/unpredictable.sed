# An entry moves although its field cannot be predicted.
# test reset_declined
/^entry_belongs(/,/^}/s/entry->field == FIELD_UNKNOWN/false/
