# A binding that does not run keeps its "held".
# seed 40001
/^entry_belongs(/,/^}/s/if (!is_looked_after)/if (false)/
