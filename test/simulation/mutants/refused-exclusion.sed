# An exclusion that the agent would refuse stays in its draft.
# seed 40300
/^entry_belongs(/,/^}/s/entry->agent_refuses/false/
