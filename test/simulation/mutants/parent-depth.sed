# A parent is excluded at any depth.
# test reset_nested
/^parent_is_excluded(/,/^}/s/parent->depth < recommended_depth/true/
