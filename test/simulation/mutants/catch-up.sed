# An exclusion that the agent deleted during a pause stays lost.
/^track_exclusions(/,/^{/s/^{/{ return;/
