# Prepare keeps no record of what a user has drafted under "held".
# test reset_accidents
/^carried_entries(/,/^}/s/e->found == IN_HELD/false/
