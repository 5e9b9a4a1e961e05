# A binding that its policy has disabled in this build is taken to have lost nothing.
# test reset_races
/^account_for_submitted(/,/^}/s/ && earlier != NULL && earlier->disabled/ || (earlier \&\& false)/
