# autoDiscover stays on a file source.
/^gated_model(/,/^{/s/^{/{ return NULL;/
