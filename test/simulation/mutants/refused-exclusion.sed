# An exclusion that the agent would refuse stays in its draft.
# seed 9600040
/^entry_belongs(/,/^}/s/entry->agent_refuses/false/
