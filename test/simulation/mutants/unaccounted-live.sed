# A binding that has left its draft is accounted for if the live task has it.
# test reset_races
/^note_unaccounted(/,/^}/s/versions->as_drafted\[b->binding->index\] != NULL/b->given != NULL/
