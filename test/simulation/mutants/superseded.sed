# A hold outlives its entry.
# seed 40001
/^next_hold_state(/,/^}/s/binding->is_gone ||/false ||/
