# What the agent drops stays dropped.
# seed 40001
/^recover_from_agent(/,/^{/s/^{/{ return;/
