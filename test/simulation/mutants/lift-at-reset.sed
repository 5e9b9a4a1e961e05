# A reset lifts nothing.
# seed 9600000
/^may_be_lifted(/,/^}/s/grounds->is_being_reset && grounds->is_live/false/
