# A binding's origin is found by the path that Prepare gave it.
# test reset_pause_edits
/^take_drafted(/,/^}/s/if (edit->written.datum)/if (false)/
