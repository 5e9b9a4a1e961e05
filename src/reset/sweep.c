/*
 * sweep.c
 *		Sweep, the scheduled pass that catches up and applies policies; and giving holds up.
 *
 * Each draft, collection and task is a step of its own.  One that is locked is left for the
 * next sweep, and one that fails is logged, so that neither holds up the others.  A step first
 * looks without a lock, since nearly always there is nothing to do.
 */
#include "postgres.h"

#include "access/xact.h"
#include "nodes/parsenodes.h"
#include "tcop/pquery.h"

#include "discover/discover.h"
#include "reset/reset.h"

/* A model that cannot be read must not be taken for the end of its holds. */
static TaskFacts *
gather_stored(StepContext *context, const TaskInput *input)
{
	TaskFacts *task = gather_task(context, input);

	if (task->has_holds)
		task_check(task->model, psprintf("the stored spec of %s", input->name));
	return task;
}

static void
settle_stored(Step step, TaskInput input, LockWait wait)
{
	MemoryContext outer = scratch_begin();
	StepContext *context = step_begin(step);
	TaskFacts *task;

	if (!host_lock_live_spec(input.name, SPEC_MATERIALIZATION, wait, &input.live))
		report_locked(input.name);
	task = gather_stored(context, &input);
	apply_to_live(context, task, decide_task(task));
	collections_save_resets(context->collections);
	scratch_end(outer);
}

static bool
sweep_task(void *name)
{
	TaskInput input = {.name = name, .live = host_live_spec(name, SPEC_MATERIALIZATION)};
	const TaskFacts *task = gather_stored(step_begin(STEP_SWEEP), &input);

	if (task->state.behind_since == 0 && decide_task(task) == NIL)
		return false;
	settle_stored(STEP_SWEEP, input, SKIP_IF_LOCKED);
	return true;
}

/* Turns a draft's lifts into holds, or takes them back.  False if a publication is queued. */
static bool
catch_up_draft(FlowId draft_id, LockWait wait)
{
	const char *owner = host_lock_draft(draft_id, wait);
	DraftUse use = host_draft_use(draft_id, 0);

	if (use.queued)
		return false;

	foreach_ptr(const char, name, use.committed ? state_unsettled_tasks(draft_id) : NIL)
		settle_stored(STEP_SWEEP,
					  (TaskInput){.name = name, .missed_since = use.committed->created_at},
					  wait);
	if (use.committed != NULL || owner == NULL)
		state_forget_draft(draft_id);
	undo_if_idle(&(Cause){.draft_id = draft_id}, &use);
	return true;
}

static FlowId
draft_id_of(const char *text)
{
	return flow_id_from_datum(DirectFunctionCall1(macaddr8_in, CStringGetDatum(text)));
}

/* The lifts of a draft that has been given back are only remembered, for as long as it lives. */
static bool
sweep_draft(void *name)
{
	FlowId draft_id = draft_id_of(name);

	if (host_draft_owner(draft_id) != NULL && state_edits(draft_id, NULL) == NIL)
		return false;
	return catch_up_draft(draft_id, SKIP_IF_LOCKED);
}

/* Works out what has become of a collection.  Returns the actions for its projections. */
static List *
inspect_collection(StepContext *context, const char *name, LiveSpec *live, TaskFacts **facts)
{
	CollectionState *collection = collection_of(context->collections, name);
	bool has_projections = state_has_record(OF_TASK_OPEN_HOLDS, arg_text(name));

	collection_take_commit(collection, live, NULL);
	if (live != NULL && state_holders(list_make1((void *) name)) != NIL &&
		collection_reset(collection) != NULL)
		collection_check_writers(collection);

	*facts = has_projections ? gather_projections(context, collection, NULL) : NULL;
	return *facts ? decide_projections(*facts) : NIL;
}

/* Records a reset or a first schema that Settle missed.  Its readers catch up in their own steps. */
static bool
sweep_collection(void *name)
{
	StepContext *context = step_begin(STEP_SWEEP);
	LiveSpec *live = host_live_spec(name, SPEC_COLLECTION);
	TaskFacts *facts;
	List *actions;

	if (inspect_collection(context, name, live, &facts) == NIL && live != NULL &&
		!collections_have_changed(context->collections))
		return false;

	if (!host_lock_live_spec(name, SPEC_COLLECTION, SKIP_IF_LOCKED, &live))
		report_locked(name);
	context = step_begin(STEP_SWEEP);
	if ((actions = inspect_collection(context, name, live, &facts)) != NIL)
		apply_to_live(context, facts, actions);

	if (live == NULL)
		state_forget_reset(name);
	else if (collection_is_relaxed(collection_of(context->collections, name)))
		state_mark_behind(host_readers(live, SPEC_MATERIALIZATION));
	collections_save_resets(context->collections);
	return true;
}

static void
end_transaction(bool commits)
{
	MemoryContext context = CurrentMemoryContext;

	if (!commits || GetTopTransactionIdIfAny() == InvalidTransactionId)
		return;
	SPI_commit();
	EnsurePortalSnapshotExists();
	MemoryContextSwitchTo(context);
}

static void
sweep_each(const List *names, Subxact step, bool commits)
{
	foreach_ptr(char, name, names)
	{
		MemoryContext outer = scratch_begin();
		const ErrorData *error = try_subxact(step, name);

		if (error != NULL && error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
			log_failure("Sweep", error, step == sweep_draft ? NULL : name,
						&(Cause){.draft_id = step == sweep_draft ? draft_id_of(name) : 0});
		scratch_end(outer);
		end_transaction(commits);
	}
}

static void
sweep(bool commits)
{
	if (!state_is_active())
	{
		ereport(NOTICE, (errmsg("flowrules is paused or detached, so nothing is swept")));
		return;
	}

	sweep_each(state_to_sweep("draft"), sweep_draft, commits);
	sweep_each(state_to_sweep("collection"), sweep_collection, commits);
	sweep_each(state_to_sweep("task"), sweep_task, commits);
	sweep_each(captures_to_sweep(), sweep_capture, commits);
	while (!state_finish_sweep())
		end_transaction(commits);
}

ENTRY_POINT(sweep)
{
	sweep(false);
	PG_RETURN_VOID();
}

/* A procedure, so that each step that changes something commits, and gives up its locks. */
ENTRY_POINT(run_sweep)
{
	const CallContext *call = (CallContext *) fcinfo->context;

	if (call == NULL || !IsA(call, CallContext) || call->atomic)
		ereport(ERROR, (errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
						errmsg("flowrules.run_sweep() cannot run inside a transaction block"),
						errhint("Use SELECT flowrules.sweep() there.")));

	SPI_connect_ext(SPI_OPT_NONATOMIC);
	sweep(true);
	SPI_finish();
	PG_RETURN_VOID();
}

/* Closes the open holds of a spec, or those of one field.  Returns how many there were. */
static int
release_holds(Step step, const char *name, const char *field)
{
	List *holds = NIL;
	TaskFacts *facts;
	LiveSpec *live;

	if (!host_lock_live_spec(name, SPEC_MATERIALIZATION, WAIT, &live))
		report_concurrent_change(name);
	if (live == NULL)
		live = host_live_spec(name, SPEC_COLLECTION);

	foreach_ptr(Hold, hold, state_holds(name, NIL))
	{
		if (hold_state_is_open(hold->state) &&
			(field == NULL || strcmp(field, hold->entry.field) == 0))
			holds = lappend(holds, hold);
	}
	if (live == NULL && holds == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("materialization or collection \"%s\" does not exist", name)));

	facts = gather_holds(name, live, holds);
	apply_to_live(step_begin(step), facts, decide_task(facts));
	return list_length(holds);
}

ENTRY_POINT(release)
{
	const char *field = PG_ARGISNULL(1) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(1));

	PG_RETURN_INT32(
		release_holds(STEP_RELEASE, required_text(fcinfo, 0, "materialization"), field));
}

/* For detach(): restores the entries that are lifted, and closes every hold. */
ENTRY_POINT(give_up_holds)
{
	foreach_ptr(const char, name, state_to_sweep("task"))
		settle_stored(STEP_DETACH, (TaskInput){.name = name}, WAIT);
	foreach_ptr(const char, name, state_to_sweep("projections"))
		(void) release_holds(STEP_DETACH, name, NULL);
	PG_RETURN_VOID();
}

/*
 * For detach(): catches up, and leaves no draft with an entry lifted, since no Settle will be
 * there to hold it.
 */
ENTRY_POINT(give_up_lifts)
{
	foreach_ptr(const char, name, state_to_sweep("behind"))
		settle_stored(STEP_SWEEP, (TaskInput){.name = name}, WAIT);
	foreach_ptr(const char, name, state_to_sweep("draft"))
	{
		Cause cause = {.draft_id = draft_id_of(name)};

		if (!catch_up_draft(cause.draft_id, WAIT))
			ereport(
				ERROR,
				(errcode(ERRCODE_OBJECT_IN_USE),
				 errmsg("cannot detach flowrules "
						"while a publication with lifted entries is queued"),
				 errdetail("The agent may have loaded draft %s without those entries.", name),
				 errhint("Try again when that publication has ended.")));
		undo_edits(&cause, true);
		state_forget_draft(cause.draft_id);
	}
	PG_RETURN_VOID();
}
