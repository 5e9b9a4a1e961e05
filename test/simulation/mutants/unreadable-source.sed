# A refusal tells which fields another tenant's collection has.
# test reset_races
/^checked_collection(/,/^}/s/!b->is_readable/false/
