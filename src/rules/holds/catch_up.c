/*
 * catch_up.c
 *		Sweep: brings the ledger in line with what was committed while no trigger was looking.
 */
#include "postgres.h"

#include "rules/common/scratch.h"
#include "rules/drafts/draft.h"
#include "rules/holds/holds.h"
#include "rules/undo.h"
#include "store/conflict.h"

/* Locks a materialization, outside any publication, and reads all its holds. */
Settling *
settling_of_stored(Scene *scene, const char *name, Wait wait)
{
	LiveSpec *task;
	Settling *settling;

	if (!host_lock_live_spec(name, SPEC_MATERIALIZATION, wait, &task))
		report_locked(name);
	settling = settling_begin(scene, name, task, NULL, ledger_open_holds(name, NIL));
	if (settling->holdings != NIL)
		settling_check(settling);
	return settling;
}

/*
 * Those of a task's lifts that a publication committed and Settle did not see.  Settle takes
 * back the ones it sees without undoing them, and a hold that has moved since is newer than any
 * lift.
 */
static List *
unsettled_lifts(const Settling *settling, const FlowPublication *publication,
				const HistoryRow *before, Task *committed)
{
	List *lifts = NIL;
	ListCell *cell;

	foreach(cell,
			lifts_seen_by(publication, settling->name, before ? before->spec : (StoredJson){0}))
	{
		Lift *lift = lfirst(cell);
		Binding *binding = task_follow_binding(committed, lift->binding);
		const Holding *open;
		const Hold *hold;

		if ((lift->taken_back && lift->undone_at == 0) || binding == NULL ||
			binding_entry(binding, lift->entry.kind, lift->entry.field) != NULL)
			continue;

		binding = task_find_binding(settling->model, binding);
		open = binding ? settling_find(settling, binding, &lift->entry) : NULL;
		hold = open ? open->hold
					: ledger_closed_hold(settling->name, binding_collection(lift->binding),
										 &lift->entry);
		if (hold == NULL || hold->changed_at < publication->created_at)
			lifts = lappend(lifts, lift);
	}
	return lifts;
}

static void
hold_committed_lifts(const FlowPublication *publication, const char *name, Wait wait)
{
	Settling *settling = settling_of_stored(scene_create(), name, wait);
	const DraftEdit *edit = ledger_edit(publication->draft_id, name);
	HistoryRow *before;
	Task *committed;

	if (settling->task == NULL)
		return;

	settling_check(settling);
	settling->scene->cause = publication_cause(publication);
	before = host_history_before(settling->task, publication->pub_id);
	committed = history_model(host_history_at(settling->task, publication->pub_id));

	/* Settle forgets the edit of a commit that it sees. */
	if (edit != NULL)
		keep_missed_exclusions(settling, history_model(before), committed, !edit->added);
	settle_task(settling, unsettled_lifts(settling, publication, before, committed));
	settling_finish(settling);
}

/*
 * Turns a draft's lifts into holds or takes them back.  False if a publication is still queued.
 */
bool
catch_up_draft(FlowId draft_id, Wait wait)
{
	const char *owner = lock_draft(draft_id, wait);
	DraftUse use = draft_use(draft_id, 0);
	ListCell *cell;

	if (use.queued)
		return false;

	foreach(cell, use.committed ? ledger_lifted_tasks(draft_id) : NIL)
	{
		MemoryContext outer = scratch_begin();

		hold_committed_lifts(use.committed, lfirst(cell), wait);
		scratch_end(outer);
	}
	if (use.committed != NULL || owner == NULL)
		forget_edits(draft_id);
	undo_if_idle(&(Cause){.draft_id = draft_id}, &use);
	return true;
}

/*
 * Settles the readers after a reset or a first schema that Settle missed.  False if there was
 * none.
 */
bool
catch_up_collection(const char *name)
{
	Scene *scene = scene_create();
	Outlook *collection;
	LiveSpec *live;
	List *readers;
	ListCell *cell;

	if (!host_lock_live_spec(name, SPEC_COLLECTION, SKIP_IF_LOCKED, &live))
		report_locked(name);

	collection = outlook_of(scene->outlooks, name);
	outlook_add_commit(collection, NULL);
	readers = outlook_is_relaxed(collection) ? host_readers(live) : NIL;

	/*
	 * Lock them all before reading any other collection, which may otherwise change meanwhile.
	 */
	foreach(cell, readers)
	{
		if (!host_lock_live_spec(lfirst(cell), SPEC_MATERIALIZATION, SKIP_IF_LOCKED, &live))
			report_locked(lfirst(cell));
	}
	foreach(cell, readers)
	{
		MemoryContext outer = scratch_begin();
		Settling *settling = settling_of_stored(scene, lfirst(cell), SKIP_IF_LOCKED);

		settle_task(settling, NIL);
		settling_finish(settling);
		scratch_end(outer);
	}
	return collection->live == NULL || outlook_is_relaxed(collection);
}
