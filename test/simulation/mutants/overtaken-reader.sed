# Only expect_pub_id tells that an amendment came during a build.
# test reset_overtaken
/^write_is_outdated(/,/^}/s/write_overtakes_amendment(write)/false/
