/*
 * undo.c
 *		Undo: after a dry run or a failure, gives the draft back as its user wrote it.
 *
 * Only a row that is still as Prepare left it goes back.  Any other has been edited since, and
 * is its user's.  It has all its entries, under "fields" or under "held".
 */
#include "postgres.h"

#include "reset/draft.h"
#include "reset/reset.h"
#include "reset/versions.h"

/* Takes back one edit, if its spec is still as Prepare left it.  Returns what to log. */
static const char *
undo_edit(FlowId draft_id, const DraftEdit *edit)
{
	const char *name = edit->materialization;
	const text *spec = draft_spec_model(host_draft_spec(draft_id, name));

	if (!edit_is_current(edit, spec))
		return "Its user has changed the draft since it was prepared, so it is left as it is.";

	if (edit->added)
	{
		host_delete_draft_spec(draft_id, name);
		return "The copy that was added to the draft is gone from it again.";
	}

	host_set_draft_spec(draft_id, name,
						spec_as_written(task_read(TASK_MATERIALIZATION, spec), edit), 0);
	return "The draft is again as its user wrote it.";
}

/* Takes back the edits of the cause's draft, which must be locked. */
void
undo_edits(const Cause *cause, bool requested_too)
{
	foreach_ptr(const DraftEdit, edit, state_edits(cause->draft_id, NULL))
	{
		MemoryContext outer;

		/* Such an edit awaits its publication. */
		if (edit->requested && !requested_too)
			continue;

		outer = scratch_begin();
		if (edit->added || edit->written.datum)
		{
			const char *outcome = undo_edit(cause->draft_id, edit);

			log_event(
				cause,
				(Event){.name = edit->materialization, .action = "undone", .detail = outcome});
		}
		state_forget_edit(cause->draft_id, edit->materialization);
		scratch_end(outer);
	}
}

typedef struct Ending
{
	const Row *row;
	Cause cause;
} Ending;

/* Gives the draft back, and says what blocked a build that has failed. */
static void
finish_draft(const FlowPublication *publication, const Cause *cause)
{
	bool has_edits = !publication->sealed && state_knows_draft(publication->draft_id);
	bool build_failed = strcmp(publication->status, "buildFailed") == 0;
	const char *owner;

	if (!has_edits && !build_failed)
		return;

	/*
	 * Without the lock, two publications that end together would each leave this to the other.
	 * But whoever is deleting the draft may be waiting for the errors that the agent has deleted.
	 */
	if (!host_pin_draft(publication->draft_id))
		return;
	owner = host_lock_draft(publication->draft_id, WAIT);
	if (owner == NULL)
		return;

	if (has_edits && !host_draft_use(publication->draft_id, 0).queued)
		undo_edits(cause, false);
	if (build_failed)
		explain_blockers(cause, owner, publication->user_id);
}

/* For try_step(), on a publication that has ended without a commit. */
static bool
undo_step(void *arg)
{
	Ending *ending = arg;
	const FlowPublication *publication;

	if (state_is_paused())
		return true;

	publication = host_read_publication(ending->row);
	ending->cause = publication_cause(publication);
	finish_draft(publication, &ending->cause);
	state_forget_submissions(&ending->cause);
	return true;
}

/*
 * Runs Undo, and only logs an error: if this raised, the agent would build the publication again
 * without end.
 */
void
undo_publication(const Row *publication)
{
	Ending ending = {publication, {0}};

	(void) try_step("Undo", undo_step, &ending, NULL, &ending.cause);
}
