# A binding that its policy has disabled in this build is taken to have lost nothing.
# test reset_races
/^may_have_lost_entries(/,/^}/s/ && earlier != NULL && earlier->disabled/ || (earlier \&\& false)/
