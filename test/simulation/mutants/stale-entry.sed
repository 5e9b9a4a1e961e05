# A touch brings back what was released.
# seed 40084
/^accidents_list_entries(/,/^}/s/if (may_be_stale && /if (false \&\& /
