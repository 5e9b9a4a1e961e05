# A controller's wrong build is refused.
# seed 9600521
/^stop_wrong_build(/,/^}/s/if (must_refuse)/if (true)/
