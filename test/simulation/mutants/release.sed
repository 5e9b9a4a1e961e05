# release() closes nothing.
# seed 40062
/^next_hold_state(/,/^}/s/if (entry->is_released)/if (false)/
