# A binding that takes over a table is owed only what that table's binding was.
# test reset_pause_edits
/^may_be_from_elsewhere(/,/^}/s/!canonical_equal(written->path, origin->path)/false/
