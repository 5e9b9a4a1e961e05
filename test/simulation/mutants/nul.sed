# Settings with a null character may be held.
# test reset_held
/^decide_entry_refusal(/,/^}/s/if (entry_has_nul(&e->entry))/if (false)/
