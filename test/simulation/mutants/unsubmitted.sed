# An entry that joins the draft during its build is published.
# test reset_races
/^has_unsubmitted_entry(/,/^{/s/^{/{ return false;/
