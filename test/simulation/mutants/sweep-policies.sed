# No policy is applied.
/^due_holdings(/,/^{/s/^{/{ return NIL;/
