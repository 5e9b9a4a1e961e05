# An entry that both versions of a draft have is taken for one that was never built.
# test reset_races
/^is_of_unbuilt_version(/,/^}/s/if (binding_entry(submitted, .*/if (submitted \&\& false)/
