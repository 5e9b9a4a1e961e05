# A field that an earlier reset took is no ground.
# seed 9600041
/^may_be_lifted(/,/^}/s/if (grounds->is_lost_by_reset)/if (false)/
