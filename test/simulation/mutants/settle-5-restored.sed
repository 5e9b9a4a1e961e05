# No hold is closed as restored.
/^settling_move(/,/^{/s/^{/{ if (state == HOLD_RESTORED) return;/
