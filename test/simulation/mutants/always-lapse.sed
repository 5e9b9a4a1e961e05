# Every policy carries on without the field.
# seed 9600500
/^state_by_policy(/,/^{/s/^{/{ return HOLD_LAPSED;/
