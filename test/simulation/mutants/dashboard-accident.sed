# What the dashboard drops stays dropped.
# seed 9600103
/^recover_from_dashboard(/,/^{/s/^{/{ return;/
