# A user's model that has left its draft may remove a requirement whose field is back.
# test simulation_replays
/^accident_is_plausible(/,/^}/s/author_is_a_user(versions->author)/versions->author == AUTHOR_USER/
