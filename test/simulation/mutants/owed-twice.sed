# Settle gives again what Prepare has given, by paths that Prepare has changed.
# test reset_pause_edits
/^recover_from_pause(/,/^}/s/accidents->versions->is_prepared &&/false \&\&/
