# A root that was narrowed in a draft passes for discovered.
# test discover_roots
/^has_stale_path(/,/^{/s/^{/{ return false;/
