# A consent outlasts its reset.
# test reset_abort
/^use_consent(/,/^{/s/^{/{ return;/
