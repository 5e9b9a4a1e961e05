# A file's binding is given no counter.
# seed 9601343
/^give_path_and_counter(/,/^}/s/b->binding->backfill < b->live_counter/false/
