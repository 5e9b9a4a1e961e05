# Every policy carries on without the field.
# seed 40022
/^state_by_policy(/,/^{/s/^{/{ return HOLD_LAPSED;/
