# A build that saw the field without its entry is not rewound.
/^act(/,/^{/s/^{/{ if (rule == RULE_REWIND) return;/
