# A root that followed its prefix is listed as lost.
# test discover_recovery
/^was_moved_root(/,/^{/s/^{/{ return false;/
