# Rows may be left without a required column.
/^collection_admitted_before(/,/^{/s/^{/{ return false;/
