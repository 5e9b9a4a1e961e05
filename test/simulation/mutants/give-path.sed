# A file's binding is given no path.
# seed 40020
/^give_path_and_counter(/,/^}/s/b->live_path.start != NULL/false/
