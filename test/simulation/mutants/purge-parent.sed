# An excluded field may come back inside a parent that is selected.
/^is_inside_parent(/,/^{/s/^{/{ return false;/
