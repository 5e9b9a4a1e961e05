# What the dashboard drops stays dropped.
# seed 40040
/^recover_from_dashboard(/,/^{/s/^{/{ return;/
