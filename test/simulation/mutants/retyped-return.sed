# A second consent does not mend a task.
# test reset_abort
/^decide_return_duties(/,/^}/s/if (fails_to_return && /if (false \&\& /
