# A binding that a discover removed counts as returned, if its path is not its name.
# test discover_past
/^index_removals(/,/^}/s/if (target != NULL)/if (false)/
