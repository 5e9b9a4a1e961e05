# An interactive discover's draft is not rewritten.
/^rescue_draft(/,/^{/s/^{/{ return after->spec;/
