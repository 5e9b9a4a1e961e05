# release() without a field also takes exclusions.
# test reset_release
/^release_covers(/,/^}/s/return hold->entry.kind == ENTRY_REQUIRE/return true/
