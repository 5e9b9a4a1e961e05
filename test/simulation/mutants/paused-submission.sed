# A pause keeps no record of what is submitted.
# test reset_races
/^note_draft_while_paused(/,/^{/s/^{/{ return;/
