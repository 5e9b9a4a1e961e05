/*
 * draft.c
 *		Getting a draft to oneself, and learning who else is using it.
 */
#include "postgres.h"

#include "rules/common/attempt.h"
#include "rules/drafts/draft.h"
#include "store/conflict.h"

typedef struct Locking
{
	FlowId draft_id;
	const char *busy; /* a drafted spec that someone else has locked */
} Locking;

static bool
lock_all(void *arg)
{
	Locking *locking = arg;

	locking->busy = host_lock_drafted_materializations(locking->draft_id);
	return locking->busy == NULL;
}

static void
wait_for_one(void *arg)
{
	const Locking *locking = arg;

	(void) host_lock_draft_spec(locking->draft_id, locking->busy);
}

/*
 * Locks a draft against Prepare and Undo, and its materializations against their user.  Returns
 * its owner, or NULL if there is no such draft.
 *
 * A client writes several specs in one statement and in any order, so waiting for one while
 * holding another could deadlock it.
 */
const char *
lock_draft(FlowId draft_id, Wait wait)
{
	Locking locking = {draft_id, NULL};
	const char *owner;

	if (!host_lock_draft(draft_id, wait, &owner))
		report_locked("the draft");

	while (owner != NULL && !keep_if(lock_all, &locking))
	{
		if (wait == SKIP_IF_LOCKED || locking.busy == NULL)
			report_locked("the draft");
		rehearse(wait_for_one, &locking);
		locking.busy = NULL;
	}
	return owner;
}

/* Sums up a draft's publications, but for one. */
DraftUse
draft_use(FlowId draft_id, FlowId except)
{
	DraftUse use = {0};
	ListCell *cell;

	foreach(cell, host_publications_of(draft_id))
	{
		const FlowPublication *publication = lfirst(cell);

		if (publication->id == except)
			continue;
		use.queued |= publication->queued;
		use.queued_sealed |= publication->queued && publication->sealed;
		use.last_sealed = publication->sealed;
		if (publication->committed)
			use.committed = publication;
	}
	return use;
}

/* Is the lift from a copy of the live spec, which has lost the entry since? */
bool
lift_is_outdated(const Lift *lift, Task *live)
{
	return lift->added && !live->too_large &&
		   binding_entry(task_find_binding(live, lift->binding), lift->entry.kind,
						 lift->entry.field) == NULL;
}

/*
 * The lifts that the agent may have loaded for a publication, which replaced the model
 * "before".  Not those undone before it was queued; nor those of a copy that has left the
 * draft, if the live spec had lost their entry: the agent would have refused that copy.
 */
List *
lifts_seen_by(const FlowPublication *publication, const char *materialization,
			  StoredJson before)
{
	List *lifts = ledger_lifts(publication->draft_id, materialization);
	Task *live = NULL;
	ListCell *cell;

	foreach(cell, lifts)
	{
		const Lift *lift = lfirst(cell);
		bool seen = lift->undone_at == 0 || (lift->undone_at >= publication->created_at &&
											 lift->undone_by != publication->id);

		if (seen && lift->added && lift->taken_back)
		{
			live = live ? live : task_read(TASK_MATERIALIZATION, stored_json(&before));
			seen = !lift_is_outdated(lift, live);
		}
		if (!seen)
			lifts = foreach_delete_current(lifts, cell);
	}
	return lifts;
}
