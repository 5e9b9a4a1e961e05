# An amendment that a build in flight overwrote is not made again.
/^settle_lifted_entry(/,/^{/s/^{/{ if (is_amended_back(holding->hold) \&\& !user_removed_entry(settling, holding)) return;/
