# A file does not get the live path.
/^act(/,/^{/s/^{/{ if (rule == RULE_GIVE_PATH) return;/
