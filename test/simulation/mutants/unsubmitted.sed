# An entry that joins the draft during its build is published.
# test reset_races
/^is_unsubmitted(/,/^{/s/^{/{ return false;/
