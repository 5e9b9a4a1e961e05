/*
 * detach.c
 *		For detach(): leaving every spec and draft as stock Flow understands it.
 *
 * Stock Flow ignores "held", so an entry that stayed there would be lost without a word.
 */
#include "postgres.h"

#include "model/revision.h"
#include "reset/catch_up.h"
#include "reset/draft.h"

/* Raises an error if the agent may be building the draft. */
static void
check_not_queued(FlowId draft_id)
{
	if (host_draft_use(draft_id, 0).queued)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_IN_USE),
			 errmsg(
				 "cannot detach flowrules while a publication with lifted entries is queued"),
			 errdetail("The agent may have loaded draft %s with those entries lifted.",
					   flow_id_to_text(draft_id)),
			 errhint("Try again when that publication has ended.")));
}

/* Moves the held entries of a drafted task to "fields".  A user's own copy may carry some too. */
static void
empty_held(FlowId draft_id, const DraftSpec *drafted)
{
	TaskModel *model = materialization_read_drafted(draft_spec_model(drafted));
	Revision *revision = revision_begin(model);
	bool has_changed = false;

	if (model->problem != NULL)
		return;
	foreach_ptr(Binding, binding, model->bindings)
	{
		if (!binding_has_held(binding) || held_problem(binding) != NULL)
			continue;
		revision_tidy(revision, binding);
		foreach_ptr(const Entry, entry, binding_entries(binding))
			revision_move(revision, binding, entry,
						  entry->kind == ENTRY_PARENT ? NOWHERE : IN_FIELDS);
		has_changed = true;
	}
	if (!has_changed)
		return;

	check_not_queued(draft_id);
	host_set_draft_spec(draft_id, drafted->name, revision_finish(revision), 0);
	log_event(&(Cause){.draft_id = draft_id},
			  (Event){.name = drafted->name,
					  .action = "put_back",
					  .detail =
						  "The entries under resource._meta.held move to \"fields\" in the "
						  "draft, because flowrules is being detached."});
}

/* Takes back all that Prepare did, and leaves no "held" in any draft. */
static void
give_drafts_back(void)
{
	foreach_ptr(const char, name, state_to_sweep("draft"))
	{
		Cause cause = {.draft_id = flow_id_from_text(name)};

		(void) host_lock_draft(cause.draft_id, WAIT);
		check_not_queued(cause.draft_id);
		undo_edits(&cause, true);
		state_forget_draft(cause.draft_id);
	}

	foreach_ptr(const char, name, host_drafts_that_mention("\"held\""))
	{
		FlowId draft_id = flow_id_from_text(name);

		foreach_ptr(const DraftSpec, drafted, host_draft_specs(draft_id))
		{
			MemoryContext outer = scratch_begin();

			if (drafted->type == SPEC_MATERIALIZATION)
				empty_held(draft_id, drafted);
			scratch_end(outer);
		}
	}
}

/* Takes the specs that two lists of state_to_sweep() name through a step, waiting for locks. */
static void
take_specs_through(Step step, const char *collections, const char *tasks)
{
	foreach_ptr(const char, name, state_to_sweep(collections))
	{
		MemoryContext outer = scratch_begin();

		(void) catch_up_collection(step, name, NULL, WAIT);
		scratch_end(outer);
	}
	foreach_ptr(const char, name, state_to_sweep(tasks))
	{
		MemoryContext outer = scratch_begin();

		(void) catch_up_task(step, (TaskInput){.name = name}, WAIT);
		scratch_end(outer);
	}
}

/* Catches up, which may open holds, and gives the drafts back. */
ENTRY_POINT(finish_pending_work)
{
	take_specs_through(STEP_CALL, "collection behind", "task behind");
	give_drafts_back();
	PG_RETURN_VOID();
}

/* Puts the held entries back, and closes every hold. */
ENTRY_POINT(give_up_holds)
{
	take_specs_through(STEP_DETACH, "collection with renames", "task");
	PG_RETURN_VOID();
}
