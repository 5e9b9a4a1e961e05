# A policy applies to a binding that does not run.
# test reset_policies
/^while_requirement_is_missing(/,/^}/s/is_due && binding->will_run/is_due/
