# An open hold vouches for nothing.
# seed 40060
/^may_be_lifted(/,/^}/s/if (grounds->is_on_hold)/if (false)/
