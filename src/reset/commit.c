/*
 * commit.c
 *		Settle: at the commit of a publication, finds the specs that it concerns.
 *
 * Fields are judged by the collections' built specs and entries by the committed models, never
 * by what Prepare predicted.
 */
#include "postgres.h"

#include "access/detoast.h"

#include "reset/reset.h"

/*
 * No timeout reaches a deferred trigger, and anyone who may read a collection can add to its
 * commit.  So that takes on readers up to this weight, and leaves the rest to catch up.
 */
#define MAX_READERS_WEIGHT ((int64) 64 * 1024 * 1024)
#define READER_WEIGHT (64 * 1024) /* beside the bytes of its model */
#define HOLD_WEIGHT 512

#define MSG_POSTPONED \
	"A collection that the task reads has changed. The task's next build or the next sweep " \
	"catches up with that."

/* A materialization that the commit may concern. */
typedef struct CommitTask
{
	const char *name;
	const Write *write; /* if the agent wrote it */
	bool is_reader;		/* of a collection that is relaxed */
} CommitTask;

typedef struct Commit
{
	StepContext *context;
	NameMap *by_name;
	List *tasks;
	List *collections; /* the names of those that flowrules has an interest in */

	const CommitTask *reader; /* whose turn it is */
	int64 readers_weight;
} Commit;

static CommitTask *
task_of(Commit *commit, const char *name)
{
	CommitTask *task = name_map_get(commit->by_name, name);

	if (task == NULL)
	{
		name_map_put(commit->by_name, name, task = palloc_copy(CommitTask, .name = name));
		commit->tasks = lappend(commit->tasks, task);
	}
	return task;
}

static void
settle_projections(StepContext *context, CollectionState *collection, const Write *write)
{
	MemoryContext outer = scratch_begin();
	TaskFacts *facts = gather_projections(context, collection, write);

	facts->deleted = write->after;
	apply_to_live(context, facts, decide_projections(facts));
	scratch_end(outer);

	/* Its readers are judged by the model that has the projections. */
	if (collection_live(collection) != NULL)
		write->after->spec = host_live_spec(collection->name, SPEC_COLLECTION)->spec;
}

/* Takes in the collections that flowrules has an interest in, and finds their readers. */
static void
add_collections(Commit *commit, const List *writes)
{
	CollectionStates *states = commit->context->collections;
	NameMap *written = name_map_create();

	foreach_ptr(const Write, write, writes)
	{
		commit->collections = lappend(commit->collections, (void *) write->after->name);
		name_map_put(written, write->after->name, (void *) write);
	}
	collections_load_resets(states, commit->collections);

	foreach_ptr(const Write, write, writes)
	{
		CollectionState *collection = collection_of(states, write->after->name);

		collection_take_commit(collection, write->after->spec.datum ? write->after : NULL,
							   write->before);
		if (collection_live(collection) == NULL)
			state_forget_reset(collection->name);
		else if (collection_is_relaxed(collection) && collection->involves_inference)
		{
			foreach_ptr(const char, name, host_readers(write->after, SPEC_MATERIALIZATION))
				task_of(commit, name)->is_reader = true;
		}
	}

	foreach_ptr(const char, holder, state_holders(commit->collections))
	{
		if (name_map_get(written, holder) != NULL)
			collection_of(states, holder)->had_projections = true;
		else
			(void) task_of(commit, holder);
	}
	foreach_ptr(const Write, write, writes)
	{
		CollectionState *collection = collection_of(states, write->after->name);

		if (collection->had_projections)
			settle_projections(commit->context, collection, write);
	}
}

/* Could a publication have added a requirement, or lost an exclusion?  Most do neither. */
static bool
changes_entries(const Write *write)
{
	const TaskModel *after = stored_materialization(write->after->spec);
	const TaskModel *before =
		write->before ? stored_materialization(write->before->spec) : NULL;
	Binding **matches = task_match_bindings(after, before);

	foreach_ptr(const Binding, binding, after->bindings)
	{
		if (matches[binding->index] == NULL ||
			!span_same_bytes(matches[binding->index]->fields, binding->fields))
			return true;
	}
	return after->problem != NULL && write->after->spec.datum;
}

static bool
is_concerned(const Commit *commit, const CommitTask *task)
{
	Arg name = arg_text(task->name);
	bool has_holds = state_has_record(OF_TASK_HOLDS, name);

	if (task->is_reader || name_map_get(commit->context->edited, task->name) != NULL ||
		(has_holds && state_has_record(OF_TASK_OPEN_HOLDS, name)) ||
		state_has_record(OF_TASK_BEHIND, name))
		return true;

	/* A touch that was under way can undo the amendment of a hold that has closed since. */
	if (has_holds)
		return !write_is_touch(task->write) || changes_entries(task->write);
	return !write_is_touch(task->write) && changes_entries(task->write);
}

static bool
is_of_interest(const Write *collection)
{
	const LiveSpec *before = collection->before;
	Arg name = arg_text(collection->after->name);

	if (before != NULL && generations_differ(before->journals, collection->after->journals))
		return true;

	/* A touch changes a collection's fields only if a sweep has given it a projection back. */
	return (!write_is_touch(collection) || before->awaits_rebuild) &&
		   (state_has_record(OF_COLLECTION_OPEN_HOLDS, name) ||
			state_has_record(OF_COLLECTION_AWAITING_SCHEMA, name));
}

static void
settle_task(StepContext *context, const TaskInput *input)
{
	TaskFacts *task = gather_task(context, input);

	task->deleted = input->write ? input->write->after : NULL;
	if (task->model->problem == NULL)
	{
		apply_to_live(context, task, decide_task(task));
		return;
	}

	/*
	 * The task's own commit could lose an entry, so it fails.  Another's must not: the task's
	 * next build will get here.
	 */
	if (task->built && task->has_holds)
		task_check(task->model, psprintf("the stored spec of %s", task->name));
	log_event(&context->cause, (Event){.name = task->name,
									   .action = "declined",
									   .detail = psprintf("The task is left to the agent. %s",
														  task->model->problem),
									   .once = true});
}

/* Would anything happen to a reader that this commit has not written?  Takes no lock. */
static bool
is_affected(Commit *commit, const CommitTask *reader)
{
	List *holds = state_holds(reader->name, commit->collections);

	commit->readers_weight += (int64) HOLD_WEIGHT * (1 + list_length(holds));
	foreach_ptr(const Hold, hold, holds)
	{
		CollectionState *collection =
			collection_of(commit->context->collections, binding_collection(hold->binding));
		const char *doubt;

		if (hold_state_is_open(hold->state) &&
			(collection_live(collection) == NULL || collection_is_relaxed(collection) ||
			 !hold_would_stay(hold, collection_presence(collection, &hold->entry, &doubt) ==
										FIELD_PRESENT)))
			return true;
	}
	return reader->is_reader && state_mode(RULE_RESETS, reader->name) != MODE_OFF;
}

static bool
settle_reader(void *arg)
{
	Commit *commit = arg;
	TaskInput input = {.name = commit->reader->name, .collections = commit->collections};

	if (!is_affected(commit, commit->reader))
		return false;

	/* A task's own commit locks it before its collections, so waiting here could deadlock. */
	if (!host_lock_live_spec(input.name, SPEC_MATERIALIZATION, SKIP_IF_LOCKED, &input.live))
		report_concurrent_change(input.name);
	commit->readers_weight +=
		READER_WEIGHT + (input.live ? (int64) toast_raw_datum_size(input.live->spec.datum) : 0);
	settle_task(commit->context, &input);
	return true;
}

/* A reader that is busy must not make the commit of what may be another tenant start again. */
static bool
try_reader(Commit *commit, const CommitTask *reader)
{
	ErrorData *error;

	if (commit->readers_weight > MAX_READERS_WEIGHT)
		return false;
	commit->reader = reader;
	error = run_subxact(settle_reader, commit);
	if (error != NULL && error->sqlerrcode != ERRCODE_T_R_SERIALIZATION_FAILURE)
		ReThrowError(error);
	return error == NULL;
}

static void
settle_tasks(Commit *commit)
{
	List *postponed = NIL;
	List *events = NIL;

	foreach_ptr(const CommitTask, task, commit->tasks)
	{
		MemoryContext outer = scratch_begin();
		const Write *write = task->write;
		bool is_settled = write != NULL || try_reader(commit, task);

		if (write != NULL && is_concerned(commit, task))
			settle_task(commit->context,
						&(TaskInput){.name = task->name,
									 .live = write->after->spec.datum ? write->after : NULL,
									 .write = write});
		scratch_end(outer);
		if (is_settled)
			continue;

		postponed = lappend(postponed, (void *) task->name);
		events = lappend(events, palloc_copy(Event, .name = task->name, .action = "postponed",
											 .detail = MSG_POSTPONED));
	}
	if (postponed != NIL)
		state_mark_behind(postponed);
	log_events(&commit->context->cause, events);
}

/* Prepare and Undo write the records of a draft under its lock.  Says whether it has any. */
static bool
lock_edits(StepContext *context)
{
	List *edited = state_edited_tasks(context->cause.draft_id);

	if (edited != NIL && !host_try_lock_draft(context->cause.draft_id))
		report_concurrent_change("the draft");
	foreach_ptr(char, name, edited)
		name_map_put(context->edited, name, name);
	return edited != NIL;
}

void
settle_commit(const List *writes, const FlowPublication *publication)
{
	StepContext *context = step_begin(STEP_COMMIT);
	Commit commit = {.context = context, .by_name = name_map_create()};
	List *collections = NIL;
	bool has_edits;

	context->publication = publication;
	context->cause = publication_cause(publication);
	foreach_ptr(const Write, write, writes)
	{
		const LiveSpec *after = write->after;

		if (!write_is_touch(write))
			context->cause.pub_id = after->last_pub_id;
		if (after->type == SPEC_COLLECTION && !write->undone && is_of_interest(write))
			collections = lappend(collections, (void *) write);
		else if (after->type == SPEC_MATERIALIZATION && after->spec.datum)
			task_of(&commit, after->name)->write = write;
		else if (after->type == SPEC_MATERIALIZATION)
			context->deleted = lappend(context->deleted, (void *) after->name);
	}

	/* A deleted task comes after the new ones, which may take over its holds. */
	foreach_ptr(const Write, write, writes)
	{
		if (write->after->type == SPEC_MATERIALIZATION)
			task_of(&commit, write->after->name)->write = write;
	}
	if (collections != NIL)
		add_collections(&commit, collections);

	has_edits = publication != NULL && commit.tasks != NIL && lock_edits(context);
	settle_tasks(&commit);
	collections_save_resets(context->collections);

	if (has_edits && host_draft_use(publication->draft_id, 0).queued)
		state_settle_lifts(publication->draft_id, NULL);
	else if (has_edits)
		state_forget_draft(publication->draft_id);
}
