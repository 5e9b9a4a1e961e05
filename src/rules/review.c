/*
 * review.c
 *		Review: keeps a file source's bindings in the draft of an interactive discover.
 */
#include "postgres.h"

#include "rules/common/attempt.h"
#include "rules/common/file_source.h"
#include "rules/rules.h"

typedef struct Review
{
	const char *name;
	Cause cause;
} Review;

/* The capture as it was drafted before this transaction merged the discover in, or NULL. */
static const text *
drafted_before(const Review *review)
{
	const text *spec = NULL;
	ListCell *cell;

	foreach(cell, notes_take(NOTE_DRAFT))
	{
		const Row *row = &((Note *) lfirst(cell))->old_row;

		if (row_id(row, "draft_id") == review->cause.draft_id &&
			strcmp(row_text(row, "catalog_name"), review->name) == 0)
			spec = stored_json(&host_read_draft_spec(row)->spec);
	}
	return spec;
}

static void
log_review(const Review *review, const char *action, const char *detail, RuleMode mode)
{
	ledger_log(&review->cause, (Event){.name = review->name,
									   .action = action,
									   .detail = detail,
									   .observed = mode == MODE_OBSERVE});
}

static void
decline(const Review *review, const char *reason, RuleMode mode)
{
	log_review(review, "declined",
			   psprintf("The draft is left as the discover made it. %s", reason), mode);
}

static void
keep_drafted_bindings(const Review *review, const text *old_spec, const text *merged,
					  RuleMode mode)
{
	LiveSpec *capture = host_live_spec(review->name, SPEC_CAPTURE);
	Task *live = capture ? task_read(TASK_CAPTURE, stored_json(&capture->spec)) : NULL;
	Task *before = old_spec ? task_read(TASK_CAPTURE, old_spec) : live;
	Task *after = task_read(TASK_CAPTURE, merged);
	const text *spec;
	List *kept;

	if (before == NULL)
		return;
	if (before->problem != NULL || after->problem != NULL)
	{
		decline(review, before->problem ? before->problem : after->problem, mode);
		return;
	}

	spec = capture_keep_bindings(before, after, &kept);
	if (kept == NIL)
		return;
	if (capture_moved_root(before, after, live))
	{
		decline(review,
				psprintf("The root has moved, so its old binding %s is replaced.",
						 describe_bindings(kept)),
				mode);
		return;
	}

	if (mode == MODE_ENFORCE)
		host_set_draft_spec(review->cause.draft_id, review->name, spec);
	log_review(review, "reviewed",
			   psprintf("The draft keeps the bindings that the discover dropped: %s. "
						"Any that it found is added disabled.",
						describe_bindings(kept)),
			   mode);
}

static void
review_step(void *arg)
{
	const Review *review = arg;
	const text *old_spec;
	DraftSpec *merged;
	const char *owner;
	RuleMode mode;

	if (ledger_is_paused())
		return;

	old_spec = drafted_before(review);
	merged = host_draft_spec(review->cause.draft_id, review->name);
	if (merged == NULL || merged->type != SPEC_CAPTURE ||
		!ledger_is_filesource(capture_image(stored_json(&merged->spec))))
		return;

	/*
	 * Anyone may LISTEN, so even whether there is an event must not depend on another's mode.
	 */
	owner = host_draft_owner(review->cause.draft_id);
	if (owner == NULL || !prefixes_cover(host_editable_prefixes(owner), review->name))
		decline(review, "Its user may not edit this name.", MODE_ENFORCE);
	else if ((mode = ledger_mode(RULE_FILE_SOURCES, review->name)) != MODE_OFF)
		keep_drafted_bindings(review, old_spec, stored_json(&merged->spec), mode);
}

/* For a discover that has just succeeded, in the transaction that wrote its draft. */
void
review_discover(const Row *discover)
{
	Review review = {row_text(discover, "capture_name"),
					 {.draft_id = row_id(discover, "draft_id")}};

	(void) attempt_or_step_aside("Review", review_step, &review, review.name, &review.cause);
}
