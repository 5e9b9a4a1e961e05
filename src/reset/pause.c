/*
 * pause.c
 *		What Settle does during a pause: it edits nothing, and notes what the agent has dropped.
 *
 * The first step after the pause then puts that back.  Since each commit leaves its own notes,
 * resume() has nothing to look for and nothing to wait for.  A pause is the remedy for faults of
 * flowrules and of the host, so an error here is only logged.
 */
#include "postgres.h"

#include "reset/messages.h"
#include "reset/pause.h"
#include "reset/reset.h"
#include "reset/step.h"

/* Would flowrules act for this entry, but for the pause? */
static bool
is_in_force(const TaskFacts *task, const EntryFacts *e)
{
	return task->mode == MODE_ENFORCE || e->is_managed;
}

/* Was the entry owed to a binding that has gone?  It stays on record until it is quoted. */
static bool
is_owed_orphan(const BindingFacts *b, const EntryFacts *e)
{
	return !binding_is_in_model(b->binding) && e->hold == NULL;
}

/* Is the entry the binding's, although the model that is now stored does not show that? */
static bool
is_owed(const TaskFacts *task, const BindingFacts *b, const EntryFacts *e)
{
	if (!is_in_force(task, e))
		return false;
	return is_owed_orphan(b, e) || e->accident != NO_ACCIDENT;
}

/* Has the build a column that the entry should have kept out? */
static bool
is_exposed(const TaskFacts *task, const BindingFacts *b, const EntryFacts *e)
{
	if (!e->is_selected || !is_in_force(task, e))
		return false;
	return e->entry.kind != ENTRY_PARENT ||
		   parent_is_excluded(&e->parent, binding_depth(b->binding));
}

/* Notes what is owed to a task that the agent has written, and which columns it exposes. */
void
note_while_paused(const StepContext *context, const TaskFacts *task)
{
	Decision notices = {0};
	List *owed = NIL;

	/* The earlier model is then kept instead. */
	if (task->outgrows_room)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("materialization %s has too many entries to note", task->name)));

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			bool is_let_in = e->entry.kind == ENTRY_PARENT && is_exposed(task, b, e);

			/* A new task must not be owed what an earlier one of its name was. */
			if (task->before == NULL && is_owed_orphan(b, e))
			{
				add_action(&notices, REASON_GONE, b, e);
				continue;
			}

			/* The agent keeps such a column even when it knows the excluded field inside. */
			if (is_owed(task, b, e) || is_let_in)
				owed = lappend(owed, palloc_copy(StoredEntry, b->binding, e->entry));
			if (is_exposed(task, b, e))
			{
				add_action(&notices, REASON_EXPOSED, b, e);
				state_add_exposure(task->name, b->binding, e->entry.field);
			}
		}
	}

	if (task->before == NULL)
		state_clear_backlog(task->name, &task->backlog);
	state_set_owed(task->name, owed);
	state_mark_behind(list_make1((void *) task->name), SPEC_MATERIALIZATION);
	log_events(&context->cause, actions_events(task, notices.actions));
}

/* For a collection that the agent has written.  The actions are what Settle would have done. */
void
note_renames_while_paused(const TaskFacts *facts, const List *actions)
{
	List *owed = NIL;

	foreach_ptr(const Action, action, actions)
	{
		bool moves_to_fields = action->effects & DO_MOVE && action->place == IN_FIELDS;

		if (moves_to_fields && action->entry->found != IN_FIELDS)
			owed = lappend(
				owed, palloc_copy(StoredEntry, action->binding->binding, action->entry->entry));
	}
	state_set_owed(facts->name, owed);
	if (actions != NIL)
		state_mark_behind(list_make1((void *) facts->name), SPEC_COLLECTION);
}

typedef struct PausedCommit
{
	const List *pending_writes;
	const Row *publication; /* NULL for a controller's */
} PausedCommit;

/* Settle, for try_step(). */
static bool
note_commit(void *arg)
{
	const PausedCommit *commit = arg;

	settle_commit(host_read_writes(commit->pending_writes),
				  commit->publication ? host_read_publication(commit->publication) : NULL,
				  true);
	return true;
}

/* Stores each written spec as it was before the commit, for try_step(). */
static bool
keep_models(void *arg)
{
	const PausedCommit *commit = arg;

	foreach_ptr(const Write, write, host_read_writes(commit->pending_writes))
	{
		SpecType type = write->after->type;

		if (write->before != NULL && (type == SPEC_MATERIALIZATION || type == SPEC_COLLECTION))
			state_keep_model(write->before);
		else if (type == SPEC_MATERIALIZATION)
			state_mark_behind(list_make1((void *) write->after->name), type);
	}
	return true;
}

/* If the notes cannot be made, the models from before the commit are kept in their place. */
void
settle_while_paused(const List *pending_writes, const Row *publication)
{
	PausedCommit commit = {pending_writes, publication};

	if (!try_step("Settle", note_commit, &commit, NULL, NULL))
		(void) try_step("Keeping the earlier models", keep_models, &commit, NULL, NULL);
}
