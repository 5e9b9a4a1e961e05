/*
 * review.c
 *		Review: takes back what an interactive discover did to hand-written bindings, in its draft.
 *
 * The agent writes the merged draft and then the discover's status, in one transaction.  A
 * trigger has noted the drafted specs that it overwrote.
 */
#include "postgres.h"

#include "discover/discover.h"

typedef struct Review
{
	const char *name;
	Cause cause;
	RuleMode mode;
	NameMap *drafted; /* a DraftSpec for each name that the draft had before the discover */
} Review;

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

static void
decline(const Review *review, const char *reason)
{
	log_review(review, "declined",
			   psprintf("The draft is left as the discover made it. %s", reason));
}

/*
 * Puts back the drafted text, or else removes the copy of the live collection that the discover
 * has just added.  One that it created, and so expects not to exist, stays.
 */
static void
restore_collection(const Review *review, const char *name)
{
	STATEMENT(remove_copy, RUNS_HOST_CODE,
			  "DELETE FROM public.draft_specs WHERE draft_id::macaddr8 = $1 "
			  "AND catalog_name::text = $2 AND created_at = now() "
			  "AND expect_pub_id::macaddr8 > '00:00:00:00:00:00:00:00'");
	DraftSpec *drafted = name_map_get(review->drafted, name);

	if (drafted != NULL)
		host_set_draft_spec(review->cause.draft_id, name, stored_json(drafted->spec), 0);
	else
		query_run(&remove_copy, ARGS(arg_id(review->cause.draft_id), arg_text(name)));
}

/* The model that the discover started from: the drafted one, else the live one, else an empty one. */
static Capture
read_before(const Review *review, Connector connector)
{
	LiveSpec *live = host_live_spec(review->name, SPEC_CAPTURE);
	const text *drafted = draft_spec_model(name_map_get(review->drafted, review->name));
	Capture capture = read_capture(review->name, connector,
								   live ? stored_json(live->spec) : task_of_bindings(NIL));

	if (live != NULL)
		find_live_roots(&capture, live);
	if (drafted != NULL)
	{
		capture.model = task_read(TASK_CAPTURE, drafted);
		find_roots(&capture, review->cause.draft_id, capture.roots);
	}
	return capture;
}

/* Returns the model that the draft is left with. */
static const text *
rescue_draft(const Review *review, const Capture *before, const TaskModel *after)
{
	List *hand_written = hand_written_bindings(before);
	Rescue rescue =
		capture_rescue(before->model, after, hand_written, before->connector.is_file_source);
	bool changes_model = rescue.dropped != NIL || rescue.withheld != NIL;
	List *replaced;

	if (hand_written == NIL && before->connector.is_file_source &&
		(replaced = capture_dropped_bindings(before->model, after)) != NIL)
		decline(review, psprintf(MSG_ROOT_MOVED, describe_bindings(replaced)));
	if (!changes_model && rescue.collections == NIL)
		return after->spec;

	log_review(review, "reviewed", describe_rescue(&rescue, before->connector));
	if (review->mode != MODE_ENFORCE)
		return after->spec;

	foreach_ptr(const char, name, rescue.collections)
		restore_collection(review, name);
	if (!changes_model)
		return after->spec;
	host_set_draft_spec(review->cause.draft_id, review->name, rescue.spec, 0);
	return rescue.spec;
}

/* Roots are remembered in every mode, so that they are known once the rule is enforced. */
static void
review_capture(const Review *review, const Capture *after)
{
	Capture before = read_before(review, after->connector);
	Capture left = *after;

	if (before.model->problem != NULL || after->model->problem != NULL)
	{
		decline(review, before.model->problem ? before.model->problem : after->model->problem);
		return;
	}

	add_returned_roots(&before, after->model);
	if (review->mode != MODE_OFF)
		left.model = task_read(TASK_CAPTURE, rescue_draft(review, &before, after->model));
	find_roots(&left, 0, before.roots);
	remember_discover(after, review->cause.draft_id, left.roots);
}

static bool
review_step(void *arg)
{
	Review *review = arg;
	DraftSpec *merged;
	const text *spec;
	Connector connector;
	Capture after;
	const char *owner;

	if (state_is_paused())
		return true;

	review->drafted = take_overwritten(review->cause.draft_id);
	merged = host_draft_spec(review->cause.draft_id, review->name);
	spec = merged != NULL && merged->type == SPEC_CAPTURE ? draft_spec_model(merged) : NULL;
	if (!(connector = find_connector(spec)).is_listed)
		return true;

	/* Anyone may LISTEN, so even whether there is an event must not depend on another's mode. */
	owner = host_draft_owner(review->cause.draft_id);
	if (owner == NULL || !host_may_edit(owner, review->name))
	{
		decline(review, "Its user may not edit this name.");
		return true;
	}

	review->mode = state_mode(RULE_FILE_SOURCES, review->name);
	after = read_capture(review->name, connector, spec);
	review_capture(review, &after);
	return true;
}

/* For a discover that has just succeeded. */
void
review_discover(const Row *discover)
{
	Review review = {.name = row_text(discover, "capture_name"),
					 .cause = {.draft_id = row_id(discover, "draft_id")},
					 .mode = MODE_ENFORCE};

	(void) try_step("Review", review_step, &review, review.name, &review.cause);
}
