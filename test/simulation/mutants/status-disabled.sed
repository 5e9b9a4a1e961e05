# status() names no task that a policy has disabled.
# test operator_status
/FUNCTION flowrules._disabled_tasks()/,/^END/s/NOT b.runs/false/
