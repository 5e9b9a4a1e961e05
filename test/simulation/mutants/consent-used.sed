# A consent outlasts its reset.
# test reset_abort
/^decide_reset_duties(/,/^}/s/is_backfilled && task->has_consent/false/
