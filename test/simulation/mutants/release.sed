# release() closes nothing.
# seed 9600240
/^next_hold_state(/,/^}/s/if (entry->is_released)/if (false)/
