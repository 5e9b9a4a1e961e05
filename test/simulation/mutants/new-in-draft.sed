# A reset's draft may require a field that the reset removes.
# test reset_new_entries
/^decide_entry_refusal(/,/^}/s/b->is_reset && b->gets_placeholder/false/
