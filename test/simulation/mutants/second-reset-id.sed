# A reset that leaves the model as it was keeps its id.
# test reset_projections
/^is_as_before(/,/^}/s/ || collection->is_reset//
