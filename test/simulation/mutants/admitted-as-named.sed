# The location that is named for the dashboard passes for one that admitted nothing.
# test reset_projections
/^make_prediction(void/,/^}/s/if (request->inferred.start != NULL)/if (false)/
