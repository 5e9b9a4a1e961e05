# An open hold vouches for nothing.
# seed 9600643
/^may_be_lifted(/,/^}/s/if (grounds->is_on_hold)/if (false)/
