# A hold outlives its entry.
# seed 40001
/^next_hold_state(/,/^}/s/if (binding->is_gone)/if (false)/
