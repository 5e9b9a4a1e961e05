# A held entry is not amended back when its field is present.
/^return_entry(/,/^{/s/^{/{ if (!is_amended_back(holding->hold)) return;/
