/*
 * catch_up.c
 *		A sweep's turn for one draft, collection or task.
 */
#include "postgres.h"

#include "db/probe.h"
#include "reset/catch_up.h"
#include "reset/draft.h"
#include "reset/gather.h"
#include "reset/renames.h"

/* Takes back what Undo missed during a pause, and forgets a draft that is gone. */
bool
sweep_draft(void *draft_id)
{
	Cause cause = {.draft_id = flow_id_from_text(draft_id)};
	const char *owner;
	DraftUse use;
	bool has_leftovers = state_edits(cause.draft_id, NULL) != NIL ||
						 state_has_record(OF_DRAFT_SUBMISSIONS, arg_id(cause.draft_id));

	if (!has_leftovers && host_draft_owner(cause.draft_id) != NULL)
		return false;

	owner = host_lock_draft(cause.draft_id, SKIP_IF_LOCKED);
	use = host_draft_use(cause.draft_id, 0);
	if (use.queued)
		return false;

	state_forget_submissions(&cause);
	if (owner == NULL)
		state_forget_draft(cause.draft_id);
	else if (!use.last_sealed)
		undo_edits(&cause, false);
	return true;
}

/* What a collection needs. */
typedef struct Findings
{
	Collection *collection;
	TaskFacts *renames;
	List *actions;
} Findings;

/* If a paused commit could not be noted, the collection is compared with what was kept of it. */
static Findings
inspect_collection(StepContext *context, const char *name, LiveSpec *live,
				   const Release *release)
{
	Findings findings = {collection_of(context->collections, name)};

	collection_take_commit(findings.collection, live, first_or_null(state_backlog(name).kept));
	findings.renames = gather_renames(context, findings.collection, NULL, release);
	findings.actions = decide_renames(findings.renames);
	return findings;
}

/* Brings the record of its reset up to date.  Returns whether that has changed. */
static bool
follow_collection(Collection *collection)
{
	bool has_new_fields = reset_follow_commit(collection);
	bool has_new_writers = reset_follow_writers(collection);

	return has_new_fields || has_new_writers;
}

/* Locks a collection, and sees to its renames and its record.  Returns the actions. */
List *
catch_up_collection(Step step, const char *name, const Release *release, LockWait wait)
{
	StepContext *context = step_begin(step);
	Findings findings;
	Collection *collection;
	LiveSpec *live;

	if (!host_lock_live_spec(name, SPEC_COLLECTION, wait, &live))
		report_locked(name);
	findings = inspect_collection(context, name, live, release);
	collection = findings.collection;
	apply_renames(context, collection, findings.renames, findings.actions);

	if (live == NULL)
		state_forget_reset(name);
	else if (follow_collection(collection))
		resets_save(list_make1(collection));

	/* Its readers catch up in their own turns. */
	if (collection_forgets_fields(collection))
		state_mark_behind(host_readers(live, SPEC_MATERIALIZATION), SPEC_MATERIALIZATION);
	return findings.actions;
}

/* Looks without a lock, and catches up if there is cause.  Returns whether there was. */
bool
sweep_collection(void *name)
{
	LiveSpec *live = host_live_spec(name, SPEC_COLLECTION);
	Findings findings = inspect_collection(step_begin(STEP_SWEEP), name, live, NULL);
	bool is_behind = findings.renames->backlog.marks != NIL;
	bool has_work = live == NULL || is_behind || findings.actions != NIL;

	if (!has_work && !follow_collection(findings.collection))
		return false;

	(void) catch_up_collection(STEP_SWEEP, name, NULL, SKIP_IF_LOCKED);
	return true;
}

/* Does for a materialization what sweep_collection() does for a collection. */
bool
sweep_task(void *name)
{
	TaskInput input = {.name = name, .live = host_live_spec(name, SPEC_MATERIALIZATION)};

	if (!state_has_record(OF_SPEC_BEHIND, arg_text(name)))
	{
		TaskFacts *task = gather_task(step_begin(STEP_SWEEP), &input);

		if (task->model->problem == NULL && decide_task(task) == NIL)
			return false;
	}
	(void) catch_up_task(STEP_SWEEP, input, SKIP_IF_LOCKED);
	return true;
}

/* For accept_reset() and for an update: a sweep's turn, now. */
ENTRY_POINT(catch_up)
{
	const char *name = text_to_cstring(PG_GETARG_TEXT_PP(0));

	if (PG_GETARG_BOOL(1))
		(void) catch_up_collection(STEP_CALL, name, NULL, WAIT);
	else
		(void) catch_up_task(STEP_CALL, (TaskInput){.name = name}, WAIT);
	PG_RETURN_VOID();
}
