# A parent is never freed.
# seed 40182
/^parent_is_excluded(/,/^{/s/^{/{ return true;/
