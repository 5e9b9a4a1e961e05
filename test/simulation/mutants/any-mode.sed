# Outside mode enforce an open hold is abandoned.
# test operator_modes
/^applies_in_any_mode(/,/^}/s/action->entry->is_managed/false/
