# Undo does not wait for a Save that is queued.
# test reset_drafts
/^finish_draft(/,/^}/s/!host_draft_use(publication->draft_id, 0).queued/true/
