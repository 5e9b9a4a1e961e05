# An entry of a version that was never built is put back.
# test reset_races
/^is_of_unbuilt_version(/,/^{/s/^{/{ return false;/
