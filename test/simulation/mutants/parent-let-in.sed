# A parent that became a column during a pause stays one.
# test reset_pause
/^is_let_in(/,/^{/s/^{/{ return false;/
