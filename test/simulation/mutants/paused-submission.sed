# A pause keeps no record of what is submitted.
# test simulation_replays
/^note_draft_while_paused(/,/^{/s/^{/{ return;/
