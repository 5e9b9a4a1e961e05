# An accepted reset raises no counter.
# seed 9600064
/^foresee_policy(/,/^}/s/task->has_consent/false/
