/*
 * review.c
 *		Review: takes back what an interactive discover did to hand-written bindings, in its draft.
 *
 * The agent writes the merged draft and then the discover's status, in one transaction.  A
 * trigger has noted the drafted specs that it overwrote.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/capture_drafts.h"
#include "db/pending.h"
#include "db/rights.h"
#include "db/settings.h"
#include "discover/discover.h"
#include "discover/messages.h"
#include "discover/past.h"
#include "discover/record.h"

typedef struct Review
{
	const char *name;
	Cause cause;
	RuleMode mode;
	NameMap *drafted; /* a DraftSpec for each name that the draft had before the discover */
} Review;

/* The specs of this draft that the transaction has overwritten, as they were, by name. */
static NameMap *
take_overwritten(FlowId draft_id)
{
	NameMap *drafted = name_map_create();

	foreach_ptr(const PendingRow, row, pending_take(PENDING_DRAFT_SPEC))
	{
		DraftSpec *spec = host_read_draft_spec(&row->old_row);

		if (row_id(&row->old_row, "draft_id") == draft_id)
			name_map_put(drafted, spec->name, spec);
	}
	return drafted;
}

static void
log_review(const Review *review, const char *action, const char *detail)
{
	log_event(&review->cause, (Event){.name = review->name,
									  .action = action,
									  .detail = detail,
									  .observed = review->mode == MODE_OBSERVE});
}

/* Logs why Review leaves the draft alone. */
static void
decline(const Review *review, const char *reason)
{
	log_review(review, "declined",
			   psprintf("The draft is left as the discover made it. %s", reason));
}

/* Puts back the drafted text, or else removes the copy of the live collection. */
static void
restore_collection(const Review *review, const char *name)
{
	DraftSpec *drafted = name_map_get(review->drafted, name);

	if (drafted != NULL)
		host_set_draft_spec(review->cause.draft_id, name, stored_json(drafted->spec), 0);
	else
		host_remove_discovered_copy(review->cause.draft_id, name);
}

/* The model that the discover started from: the drafted one, else the live one, else an empty one. */
static Capture
read_before(const Review *review, Connector connector)
{
	LiveSpec *live = host_live_spec(review->name, SPEC_CAPTURE);
	const text *drafted = draft_spec_model(name_map_get(review->drafted, review->name));
	Capture capture;

	if (live == NULL)
		capture = read_capture(review->name, connector, drafted ? NULL : task_of_bindings(NIL));
	else
	{
		capture = read_live_capture(live, connector);
		recall_past_discovers(&capture, live);
	}

	if (drafted != NULL)
	{
		capture = read_next_capture(&capture, drafted, review->cause.draft_id);
		recall_former_bindings(&capture);
	}
	return capture;
}

/*
 * Puts the hand-written bindings and their collections back into the draft, or in mode observe
 * only logs it.  Returns the capture's model as the draft is left with it.
 */
static const text *
mend_draft(const Review *review, const Capture *before, const TaskModel *after)
{
	const List *kept = hand_written_bindings(before);
	bool is_file_source = before->connector.is_file_source;
	Merge merge = capture_merge(before->model, after, kept, is_file_source && kept != NIL);
	bool changes_model = merge.dropped != NIL || merge.withheld != NIL;
	const List *collections = shared_targets(after->bindings, kept);

	if (is_file_source && kept == NIL)
	{
		const List *replaced = capture_dropped_bindings(before->model, after);

		if (replaced != NIL)
			decline(review, psprintf(MSG_ROOT_MOVED, describe_bindings(replaced)));
	}
	if (!changes_model && collections == NIL)
		return after->spec;

	log_review(review, "reviewed", describe_merge(before, &merge, collections));
	if (review->mode != MODE_ENFORCE)
		return after->spec;

	foreach_ptr(const char, name, collections)
	{
		CHECK_FOR_INTERRUPTS();
		restore_collection(review, name);
	}
	if (!changes_model)
		return after->spec;
	host_set_draft_spec(review->cause.draft_id, review->name, merge.spec, 0);
	return merge.spec;
}

/*
 * Mends the draft, whose capture is now "spec", and stores what the discover has shown.
 * Findings are stored in every mode, so that they are known once the rule is enforced.
 */
static void
review_capture(const Review *review, Connector connector, const text *spec)
{
	Capture before = read_before(review, connector);
	const TaskModel *after = task_read(TASK_CAPTURE, spec);
	Capture left = before;

	if (before.model->problem != NULL || after->problem != NULL)
	{
		decline(review, before.model->problem ? before.model->problem : after->problem);
		return;
	}

	note_discover(&before, after);
	if (review->mode != MODE_OFF)
		spec = mend_draft(review, &before, after);
	left.model = task_read(TASK_CAPTURE, spec);
	save_draft_findings(&left, review->cause.draft_id);
}

/* Reviews a discover if its connector is listed and its user may edit the capture.  A Subxact. */
static bool
review_step(void *arg)
{
	Review *review = arg;
	DraftSpec *merged;
	const text *spec = NULL;
	Connector connector;
	const char *owner;

	if (state_is_paused())
		return true;

	review->drafted = take_overwritten(review->cause.draft_id);
	merged = host_draft_spec(review->cause.draft_id, review->name);
	if (merged != NULL && merged->type == SPEC_CAPTURE)
		spec = draft_spec_model(merged);
	connector = find_connector(spec);
	if (!connector.is_listed)
		return true;

	/* Anyone may LISTEN, so even whether there is an event must not depend on another's mode. */
	owner = host_draft_owner(review->cause.draft_id);
	if (owner == NULL || !host_may_edit(owner, review->name))
	{
		decline(review, "Its user may not edit this name.");
		return true;
	}

	review->mode = state_mode(RULE_FILE_SOURCES, review->name);
	review_capture(review, connector, spec);
	return true;
}

/* Runs Review for a row of discovers that has just succeeded.  An error is only logged. */
void
review_discover(const Row *discover)
{
	Review review = {.name = row_text(discover, "capture_name"),
					 .cause = {.draft_id = row_id(discover, "draft_id")},
					 .mode = MODE_ENFORCE};

	(void) try_step("Review", review_step, &review, review.name, &review.cause);
}
