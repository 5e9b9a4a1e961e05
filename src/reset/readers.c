/*
 * readers.c
 *		Settle for the tasks that read a committed collection, but were not written themselves.
 *
 * Such a reader may be another tenant's, so it must never fail the commit, make it wait or make
 * it start again.  One that cannot be settled now is marked as behind.  That loses nothing: its
 * next build or the next sweep makes the same comparison.
 */
#include "postgres.h"

#include "access/detoast.h"

#include "reset/apply.h"
#include "reset/gather.h"
#include "reset/readers.h"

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

struct Readers
{
	StepContext *context;
	List *collections; /* the names of those that the commit has changed */
	List *names;
	NameSet *of_reset; /* those that read a collection which forgets fields */
};

/* The readers that one subtransaction settles. */
typedef struct Batch
{
	const Readers *readers;
	const List *names;
	int64 weight;
	List *postponed;
} Batch;

/* All the readers of a collection that forgets fields, and of any other those with holds on it. */
Readers *
readers_find(StepContext *context, List *collections)
{
	Readers *readers;

	if (collections == NIL)
		return NULL;

	readers = palloc_copy(Readers, context, collections, NIL, name_set_create());
	foreach_ptr(const char, name, collections)
	{
		Collection *collection = collection_of(context->collections, name);

		if (!collection_forgets_fields(collection))
			continue;
		foreach_ptr(char, reader,
					host_readers(collection_live(collection), SPEC_MATERIALIZATION))
		{
			if (name_set_add(readers->of_reset, reader))
				readers->names = lappend(readers->names, reader);
		}
	}
	foreach_ptr(char, holder, state_holders(collections))
	{
		if (!name_set_has(readers->of_reset, holder))
			readers->names = lappend(readers->names, holder);
	}
	return readers;
}

/* Does the task read a collection that forgets fields in this commit?  "readers" may be NULL. */
bool
readers_include(const Readers *readers, const char *name)
{
	return readers != NULL && name_set_has(readers->of_reset, name);
}

/* Logs, once, that the model of a task cannot be read. */
void
decline_unreadable(const StepContext *context, const TaskFacts *task)
{
	log_event(&context->cause, (Event){.name = task->name,
									   .action = "declined",
									   .detail = psprintf("The task is left to the agent. %s",
														  task->model->problem),
									   .once = true});
}

/* Could the commit move this open hold, or the entries for its field's parents? */
static bool
may_move(Collections *collections, const Hold *hold)
{
	Collection *collection = collection_of(collections, binding_collection(hold->binding));
	bool is_present;

	if (!collection_exists(collection) || collection->is_reset)
		return true;
	is_present = collection_presence(collection, &hold->entry) == FIELD_PRESENT;
	if (is_present != (hold->state == HOLD_RETURNING))
		return true;
	if (is_present || hold->entry.kind != ENTRY_EXCLUDE)
		return false;
	return strchr(hold->entry.field, '/') != NULL;
}

/* Must the reader be locked and settled?  Most new schemas change nothing for it. */
static bool
may_be_affected(Batch *batch, const char *name)
{
	const Readers *readers = batch->readers;
	List *holds;

	batch->weight += HOLD_WEIGHT;
	if (readers_include(readers, name) && state_mode(RULE_RESETS, name) != MODE_OFF)
		return true;

	holds = state_holds(name, readers->collections);
	batch->weight += (int64) HOLD_WEIGHT * list_length(holds);
	foreach_ptr(const Hold, hold, holds)
	{
		if (hold_is_open(hold) && may_move(readers->context->collections, hold))
			return true;
	}
	return false;
}

/* Takes one reader through a step.  Returns false if it has to wait. */
static bool
settle_reader(Batch *batch, const char *name)
{
	StepContext *context = batch->readers->context;
	TaskInput input = {.name = name, .collections = batch->readers->collections};
	TaskFacts *task;
	List *actions;

	if (batch->weight > MAX_READERS_WEIGHT)
		return false;
	if (!may_be_affected(batch, name))
		return true;

	/* A task's own commit locks it before its collections, so waiting here could deadlock. */
	if (!host_lock_live_spec(name, SPEC_MATERIALIZATION, SKIP_IF_LOCKED, &input.live))
		return false;
	batch->weight += READER_WEIGHT;
	if (input.live != NULL)
		batch->weight += (int64) toast_raw_datum_size(input.live->spec.datum);

	task = gather_task(context, &input);
	if (task->model->problem != NULL)
	{
		decline_unreadable(context, task);
		return true;
	}
	actions = decide_task(task);
	batch->weight += (int64) HOLD_WEIGHT * list_length(actions);
	apply_to_live(context, task, actions);
	return true;
}

/* Settles a Batch, for run_subxact(). */
static bool
settle_batch(void *arg)
{
	Batch *batch = arg;

	foreach_ptr(char, name, batch->names)
	{
		MemoryContext outer = scratch_begin();
		bool is_settled = settle_reader(batch, name);

		scratch_end(outer);
		if (!is_settled)
			batch->postponed = lappend(batch->postponed, name);
	}
	return true;
}

/* Settles a batch in a subtransaction, and returns its error, if any.  A cancel is raised again. */
static ErrorData *
try_batch(Batch *batch)
{
	ErrorData *error = run_subxact(settle_batch, batch);

	if (error != NULL && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
	return error;
}

/*
 * Returns the readers that have to wait.  All share one subtransaction, and so one transaction
 * id, unless one of them fails.  A serialization failure only means that a reader has changed
 * since the commit's snapshot.
 */
static List *
settle_all_that_can_be(const Readers *readers, const List *names)
{
	Batch batch = {readers, names};
	List *postponed = NIL;

	if (try_batch(&batch) == NULL)
		return batch.postponed;

	batch.weight = 0;
	foreach_ptr(char, name, names)
	{
		const ErrorData *error;

		batch.names = list_make1(name);
		batch.postponed = NIL;
		error = try_batch(&batch);
		if (error != NULL && error->sqlerrcode != ERRCODE_T_R_SERIALIZATION_FAILURE)
			log_failure("Settle", error, name, &readers->context->cause);
		if (error != NULL || batch.postponed != NIL)
			postponed = lappend(postponed, name);
	}
	return postponed;
}

/*
 * Settles the readers that the commit did not write, or marks them as behind.  "readers" may be
 * NULL.
 */
void
settle_readers(Readers *readers, const List *writes)
{
	NameSet *written;
	List *names = NIL;
	List *events = NIL;

	if (readers == NULL)
		return;

	written = name_set_create();
	foreach_ptr(const Write, write, writes)
		(void) name_set_add(written, write->after->name);
	foreach_ptr(char, name, readers->names)
	{
		if (!name_set_has(written, name))
			names = lappend(names, name);
	}
	if (names == NIL)
		return;

	/* A reader is judged for what it is, whoever has published its collection. */
	readers->context->users = NIL;
	if (!readers->context->is_paused)
	{
		names = settle_all_that_can_be(readers, names);
		foreach_ptr(const char, name, names)
			events = lappend(events, palloc_copy(Event, .name = name, .action = "postponed",
												 .detail = MSG_POSTPONED));
	}
	state_mark_behind(names, SPEC_MATERIALIZATION);
	log_events(&readers->context->cause, events);
}
