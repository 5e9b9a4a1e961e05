# A disabling outlasts the edit that changed its policy.
# test reset_policies
/^while_requirement_is_missing(/,/^}/s/!policy_disables(binding->policy)/false/
