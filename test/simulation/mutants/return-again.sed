# A return that a build in flight overwrote is not made again.
/^act(/,/^{/s/^{/{ if (rule == RULE_RETURN \&\& d->state == HOLD_RETURNING) return;/
