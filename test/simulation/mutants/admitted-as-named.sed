# The location that is named for the dashboard passes for one that admitted nothing.
# test reset_projections
/^inferred_schema_of(/,/^}/s/before->built_spec/before->spec/
