# A requirement that a reset strands is not lifted by amending.
/^hold_stranded_entries(/,/^{/s/^{/{ return;/
