# A binding that does not run keeps its "held".
# seed 40001
/^entry_belongs(/,/^}/s/if (!runs)/if (false)/
