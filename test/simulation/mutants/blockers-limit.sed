# An error names any number of blockers.
# test reset_blockers
/^add_blockers(/,/^}/s/blockers->count <= MAX_BLOCKERS_TO_NAME/true/
