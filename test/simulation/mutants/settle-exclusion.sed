# An exclusion that the agent deleted is not spliced back.
/^settle_exclusion(/,/^{/s/^{/{ return false;/
