# A disabled binding keeps a path by which the agent takes it for one that runs.
# test reset_disabled
/^decide_shadow(/,/^{/s/^{/{ return;/
