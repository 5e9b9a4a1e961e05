# A pause owes nothing to a binding that matches no draft.
# test reset_pause_edits
/^account_for(/,/^}/s/!races->context->is_paused/true/
