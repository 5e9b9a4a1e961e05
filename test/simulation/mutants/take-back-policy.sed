# A rewind keeps what the policy did.
# seed 40402
/^take_back_policy(/,/^{/s/^{/{ return;/
