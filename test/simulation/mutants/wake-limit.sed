# Sweeps wake a failing task without end.
# test reset_sweeps
/^decide_rebuild(/,/^}/s/e->hold->rebuilds < MAX_REBUILDS/true/
