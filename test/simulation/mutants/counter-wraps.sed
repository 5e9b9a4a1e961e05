# A counter at its maximum is raised.
# test reset_backfills
/^can_be_raised(/,/^}/s/counter < PG_UINT32_MAX/true/
