# An auto-discover changes the collection of a hand-written binding.
# test discover_collections
/^find_overwritten(/,/^{/s/^{/{ return NIL;/
