# A hold never leaves "returning".
# seed 40001
/^next_hold_state(/,/^}/s/awaits_build && binding->will_run ?/true ?/
