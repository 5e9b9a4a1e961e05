# A parent is never freed.
# seed 9600320
/^parent_is_excluded(/,/^{/s/^{/{ return true;/
