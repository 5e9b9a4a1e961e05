# A requirement that was held elsewhere is not taken at its word.
# test reset_held
/^may_be_lifted(/,/^}/s/grounds->was_never_reset/false/
