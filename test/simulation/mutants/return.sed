# A held entry is not amended back when its field is present.
/^act(/,/^{/s/^{/{ if (rule == RULE_RETURN \&\& d->state != HOLD_RETURNING) return;/
