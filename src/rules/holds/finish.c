/*
 * finish.c
 *		Carrying out what has been decided for a materialization: one amendment, then the
 *		holds, then the events.
 */
#include "postgres.h"

#include "rules/common/amend.h"
#include "rules/holds/settling.h"
#include "store/conflict.h"

/*
 * The agent raises a counter by one when the built spec has an older generation of the
 * collection.  It will do so again after a rewind, and one reset must cost one backfill.  Any
 * other rise is the user's own, and stays.
 */
static void
take_back_backfills(Settling *settling)
{
	ListCell *cell;

	foreach(cell, settling->model->bindings)
	{
		Binding *binding = lfirst(cell);
		const Binding *before = settling_binding_before(settling, binding);
		const Outlook *collection;

		if (before == NULL || binding->backfill != (int64) before->backfill + 1 ||
			!binding_runs(settling->model, binding))
			continue;

		collection = outlook_of(settling->scene->outlooks, binding_collection(binding));
		if (!settling_built_since_reset_before(settling, collection))
			revision_set_backfill(settling->revision, binding, binding->backfill - 1);
	}
}

/*
 * In a commit, the host wakes each task that it wrote, and a collection's controller wakes the
 * readers that have an edge.
 */
static void
wake_controller(const Settling *settling)
{
	bool is_commit = settling->scene->is_commit;
	const char *what;

	if ((is_commit && (settling->write != NULL || !settling->lacks_edge)) ||
		host_wake(settling->task))
		return;

	what = psprintf("the controller of %s", settling->name);
	if (is_commit)
		report_concurrent_change(what);
	else
		report_locked(what);
}

static FlowId
amend_task(Settling *settling)
{
	LiveSpec *before = settling->write ? settling->write->before : NULL;
	Amendment amendment = {.live = settling->task,
						   .before = before,
						   .reason = settling->reasons.data,
						   .rebuild = settling->rebuild,
						   .rewind = settling->rewind};
	FlowId pub_id;

	if (settling->rewind)
		take_back_backfills(settling);
	if (!revision_is_empty(settling->revision))
	{
		amendment.spec = revision_finish(settling->revision, NULL);
		amendment.is_round_trip =
			before != NULL && settling_submitted(settling) == NULL &&
			revision_changes_nothing(stored_json(&before->spec), amendment.spec);
	}

	pub_id = amend(&amendment);
	if (settling->rebuild)
		wake_controller(settling);
	return pub_id;
}

/* Returns whether there was anything to do. */
bool
settling_finish(Settling *settling)
{
	Cause cause = settling->scene->cause;
	bool any_saved = false;
	ListCell *cell;

	if (settling->reasons.len > 0)
	{
		FlowId pub_id = amend_task(settling);

		cause.pub_id = cause.pub_id ? cause.pub_id : pub_id;
	}

	foreach(cell, settling->holdings)
	{
		const Holding *holding = lfirst(cell);

		if (holding->changed)
			ledger_save_hold(settling->name, holding->hold, &cause);
		any_saved |= holding->changed;
	}

	foreach(cell, settling->events)
	{
		PendingEvent *pending = lfirst(cell);

		pending->event.hold_id = pending->hold ? pending->hold->id : 0;
		ledger_log(&cause, pending->event);
	}
	return any_saved || settling->reasons.len > 0 || settling->events != NIL;
}
