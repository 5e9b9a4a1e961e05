# Prepare leaves no note of a task whose exclusion is about to lose its field.
# test reset_races
/^has_entries_at_risk(/,/^}/s/e->field == FIELD_MISSING/false/
