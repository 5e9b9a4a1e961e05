# attach() overlooks a "held" that was published while flowrules was detached.
# test reset_catch_up
s/PERFORM flowrules._note_unknown_held();/NULL;/
