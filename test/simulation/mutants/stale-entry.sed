# A touch brings back what was released.
# seed 9601421
/^accidents_list_entries(/,/^}/s/if (may_be_stale && /if (false \&\& /
