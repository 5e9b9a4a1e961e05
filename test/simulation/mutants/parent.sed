# No parent is excluded.
# seed 9600160
/^parent_is_excluded(/,/^{/s/^{/{ return false;/
