# A controller's wrong build is refused.
# seed 40224
/^stop_wrong_build(/,/^}/s/if (must_refuse)/if (true)/
