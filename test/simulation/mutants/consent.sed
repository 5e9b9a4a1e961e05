# An accepted reset raises no counter.
# seed 40100
/^foresee_policy(/,/^}/s/task->has_consent/false/
