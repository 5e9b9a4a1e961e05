# A rewind keeps what the policy did.
# seed 9603281
/^take_back_policy(/,/^{/s/^{/{ return;/
