# A requirement that a policy has put back may be lifted again.
# test reset_policies
/^may_be_lifted(/,/^}/s/if (grounds->put_back_by_policy)/if (false)/
