# A kept rename's location is not named for the dashboard.
# test reset_projections
/^collection_name_location(/,/^}/s/if (span_kind(schema) != SPAN_OBJECT)/if (true)/
