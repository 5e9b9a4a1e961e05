# Review reads a capture for a user who may not edit it.
# test discover_review
/^review_step(/,/^}/s/!host_may_edit(owner, review->name)/false/
