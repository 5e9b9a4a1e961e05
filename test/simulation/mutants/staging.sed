# A staged draft is not prepared.
# test reset_sealed
/^ENTRY_POINT(prepare_staged)/,/^}/s/if (is_agent && /if (false \&\& /
