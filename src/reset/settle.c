/*
 * settle.c
 *		Settle: at a commit, finds the specs that it concerns, and takes each through a step.
 *
 * Fields are judged by the collections' built specs and entries by the committed models, never
 * by what Prepare predicted.  Most commits concern nothing, and a few index probes show that.
 */
#include "postgres.h"

#include "db/probe.h"
#include "model/binding.h"
#include "reset/apply.h"
#include "reset/gather.h"
#include "reset/owed.h"
#include "reset/pause.h"
#include "reset/readers.h"
#include "reset/renames.h"
#include "reset/reset.h"

/*
 * Collections.
 */

/* Has the collection been reset, now or earlier, or has a reader a hold on it? */
static bool
is_of_interest(const Write *write)
{
	const LiveSpec *before = write->before;
	Arg name = arg_text(write->after->name);

	if (before != NULL && generations_differ(before->journals, write->after->journals))
		return true;

	/* A touch changes a collection's fields only if a sweep has given it a projection back. */
	if (write_is_touch(write) && !before->awaits_rebuild)
		return false;
	return state_has_record(OF_COLLECTION_RESET, name) ||
		   state_has_record(OF_COLLECTION_OPEN_HOLDS, name);
}

/* Could the agent have deleted one of the collection's projections for a reset? */
static bool
may_lose_renames(Collection *collection, const Write *write)
{
	Arg name = arg_text(collection->name);

	if (state_has_record(OF_SPEC_HOLDS, name) || state_has_record(OF_SPEC_BEHIND, name))
		return true;
	if (!collection_is_relearning(collection) || write->before == NULL)
		return false;
	return !span_is_empty(collection_read(stored_json(write->before->spec))->projections);
}

/* Keeps a collection's renames, and follows its fields.  Returns whether its record changed. */
static bool
settle_collection(StepContext *context, Collection *collection, const Write *write)
{
	collection_take_commit(collection, write_result(write), write->before);
	if (may_lose_renames(collection, write))
	{
		TaskFacts *facts = gather_renames(context, collection, write, NULL);

		apply_renames(context, collection, facts, decide_renames(facts));
	}

	if (write_result(write) != NULL)
		return reset_follow_commit(collection);
	state_forget_reset(collection->name);
	return false;
}

/* Settles the written collections that are of interest, and returns their names. */
static List *
settle_collections(StepContext *context, const List *writes)
{
	List *of_interest = NIL;
	List *names = NIL;
	List *changed = NIL;

	foreach_ptr(Write, write, writes)
	{
		if (write->after->type != SPEC_COLLECTION || write->undone || !is_of_interest(write))
			continue;
		of_interest = lappend(of_interest, write);
		names = lappend(names, (void *) write->after->name);
	}
	collections_load_resets(context->collections, names);

	foreach_ptr(const Write, write, of_interest)
	{
		Collection *collection = collection_of(context->collections, write->after->name);
		MemoryContext outer = scratch_begin();
		bool has_changed = settle_collection(context, collection, write);

		scratch_end(outer);
		if (has_changed)
			changed = lappend(changed, collection);
	}
	resets_save(changed);
	return names;
}

/*
 * The materializations that the agent has written.
 */

/* The agent replaces the _meta of a binding without a path, and so leaves no trace of "held". */
static bool
draft_may_carry_entries(FlowId draft_id, const char *name)
{
	const text *drafted;

	if (!host_probe_draft_spec(draft_id, name, &drafted))
		return true;
	return task_has_held(task_read(TASK_MATERIALIZATION, drafted));
}

/* Could a publication have put a requirement in force, or lost an entry?  Most do neither. */
static bool
may_change_entries(const StepContext *context, const Write *write)
{
	const TaskModel *after = stored_materialization(write->after->spec);
	const TaskModel *before =
		write->before ? stored_materialization(write->before->spec) : NULL;
	Binding **matches = task_match_bindings(after, before);

	if (before == NULL || after->problem != NULL || task_has_held(after))
		return true;
	foreach_ptr(const Binding, binding, after->bindings)
	{
		const Binding *match = matches[binding->index];

		if (match == NULL || !span_same_bytes(match->fields, binding->fields))
			return true;
		if (binding_runs(after, binding) && !binding_runs(before, match))
			return true;
	}

	return context->publication != NULL &&
		   draft_may_carry_entries(context->cause.draft_id, write->after->name);
}

/* Must a written materialization be taken through a step?  Every commit asks this. */
static bool
is_concerned(const StepContext *context, const Write *write, const Readers *readers)
{
	Arg name = arg_text(write->after->name);

	if (state_has_record(OF_SPEC_HOLDS, name) || state_has_record(OF_SPEC_BEHIND, name))
		return true;
	if (write_result(write) == NULL)
		return false;
	if (readers_include(readers, write->after->name))
		return true;

	/* A build that was under way may have overwritten an amendment. */
	if (write->before != NULL && write->before->awaits_rebuild)
		return true;
	if (write_is_touch(write))
		return false;
	return context->draft_was_edited || may_change_entries(context, write);
}

/* Gathers, decides and applies for one written task.  During a pause it only takes notes. */
static void
settle_written_task(StepContext *context, const Write *write)
{
	TaskInput input = {.name = write->after->name, .live = write_result(write), .write = write};
	TaskFacts *task = gather_task(context, &input);

	/* Carrying on with a model that cannot be read could lose an entry. */
	if (task->has_holds)
		task_check(task->model, psprintf("the stored spec of %s", task->name));

	if (task->model->problem != NULL)
		decline_unreadable(context, task);
	else if (context->is_paused)
		note_while_paused(context, task);
	else
		apply_to_live(context, task, decide_task(task));
}

/* Settles those of the written tasks that are concerned. */
static void
settle_written_tasks(StepContext *context, const List *writes, const Readers *readers)
{
	List *concerned = NIL;

	foreach_ptr(Write, write, writes)
	{
		MemoryContext outer = scratch_begin();
		bool is_to_settle = is_concerned(context, write, readers);

		/* A consent must not pass to a new task of the same name. */
		if (write_result(write) == NULL)
			state_end_consent(write->after->name);
		scratch_end(outer);

		if (!is_to_settle)
			continue;
		concerned = lappend(concerned, write);
		if (write->before != NULL && !write_is_touch(write))
			owed_remember_task(context, write->after->name);
	}

	foreach_ptr(const Write, write, concerned)
	{
		MemoryContext outer = scratch_begin();

		settle_written_task(context, write);
		scratch_end(outer);
	}
}

/*
 * The writes of materializations.  A deleted one comes last, since its copy may rely on its
 * holds.
 */
static List *
written_tasks(const List *writes)
{
	List *tasks = NIL;
	List *deleted = NIL;

	foreach_ptr(Write, write, writes)
	{
		if (write->after->type != SPEC_MATERIALIZATION)
			continue;
		if (write_result(write) != NULL)
			tasks = lappend(tasks, write);
		else
			deleted = lappend(deleted, write);
	}
	return list_concat(tasks, deleted);
}

/* The agent deletes a published draft.  What cannot be forgotten now is left to a sweep. */
static void
forget_draft(FlowId draft_id)
{
	if (host_try_lock_draft(draft_id) && !host_draft_use(draft_id, 0).queued)
		state_forget_draft(draft_id);
}

/* Settles the agent's writes in one commit.  A controller has no publication. */
void
settle_commit(const List *writes, const FlowPublication *publication, bool is_paused)
{
	StepContext *context = step_begin(STEP_COMMIT);
	List *tasks = written_tasks(writes);
	Readers *readers;

	context->is_paused = is_paused;
	context->publication = publication;
	context->cause = publication_cause(publication);
	foreach_ptr(const Write, write, writes)
	{
		if (!write_is_touch(write))
			context->cause.pub_id = write->after->last_pub_id;
	}
	if (publication != NULL && tasks != NIL)
	{
		context->users = list_make1(rights_of_user(publication->user_id));
		context->draft_was_edited = state_knows_draft(publication->draft_id);
	}

	readers = readers_find(context, settle_collections(context, writes));
	settle_written_tasks(context, tasks, readers);
	settle_readers(readers, writes);

	if (context->draft_was_edited)
		forget_draft(publication->draft_id);
}
