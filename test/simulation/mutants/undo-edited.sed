# Undo overwrites what the user has edited since.
# test reset_undo
/^undo_edit(/,/^}/s/strcmp(digest_of(span_of_text(spec)), edit->digest) != 0/false/
