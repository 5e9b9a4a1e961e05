# An interactive discover's draft is not rewritten.
# seed 40540
/^mend_draft(/,/^{/s/^{/{ return after->spec;/
