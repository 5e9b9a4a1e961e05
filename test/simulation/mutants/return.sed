# A requirement stays in "held" when its field is back.
# seed 40020
/^entry_belongs(/,/^}/s/entry->field == FIELD_PRESENT || !may_lift/!may_lift \&\& entry->found != IN_HELD/
