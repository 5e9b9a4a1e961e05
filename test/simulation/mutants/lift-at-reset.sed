# A reset lifts nothing.
# seed 40060
/^may_be_lifted(/,/^}/s/grounds->is_being_reset && grounds->is_live/false/
