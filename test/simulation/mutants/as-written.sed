# A binding's origin is found by the path that Prepare gave it.
# test reset_pause_edits
/^as_written(/,/^{/s/^{/{ return prepared;/
