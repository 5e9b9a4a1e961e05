# A groupBy field that a reset removes is not foreseen.
# test reset_blockers
/^foresee_entries(/,/^}/s/e->entry.kind == ENTRY_GROUP_BY/false/
