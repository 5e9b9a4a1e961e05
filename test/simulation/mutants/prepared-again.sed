# An entry that a later submission has put back is taken for one that was never built.
# test reset_races
/^is_of_unbuilt_version(/,/^}/s/if (is_drafted && /if (false \&\& is_drafted \&\& /
