# No parent is excluded.
# seed 40180
/^parent_is_excluded(/,/^{/s/^{/{ return false;/
