/*
 * undo.c
 *		Undo: after a dry run or a failure, gives the draft back as its user wrote it, and
 *		says which readers block its resets.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "json/json.h"
#include "model/revision.h"
#include "rules/common/attempt.h"
#include "rules/common/scratch.h"
#include "rules/drafts/survey.h"
#include "rules/rules.h"
#include "rules/undo.h"

/* The dashboard shows an error whole, so one that lists blockers stops at this many. */
#define MAX_BLOCKERS_TO_NAME 10

/* The lifts of an edit, without those whose entry was the live spec's and has been removed. */
static List *
lifts_to_put_back(FlowId draft_id, const DraftEdit *edit)
{
	List *lifts = ledger_lifts(draft_id, edit->materialization);
	NameMap *held_fields;
	LiveSpec *live;
	Task *model;
	ListCell *cell;

	if (!edit->added)
		return lifts;

	live = host_live_spec(edit->materialization, SPEC_MATERIALIZATION);
	model = task_read(TASK_MATERIALIZATION, live ? stored_json(&live->spec) : NULL);
	held_fields = name_map_create();
	foreach(cell, ledger_open_holds(edit->materialization, NIL))
		name_map_put(held_fields, ((Hold *) lfirst(cell))->entry.field, lfirst(cell));

	foreach(cell, lifts)
	{
		const Lift *lift = lfirst(cell);

		if (lift_is_outdated(lift, model) &&
			name_map_get(held_fields, lift->entry.field) == NULL)
			lifts = foreach_delete_current(lifts, cell);
	}
	return lifts;
}

/*
 * Puts lifted entries back into a model that the user has edited since.  NULL if it is
 * malformed.
 */
static const text *
put_entries_back(const Cause *cause, const DraftEdit *edit, const text *spec)
{
	Task *model = task_read(TASK_MATERIALIZATION, spec);
	Revision *revision = revision_begin(model);
	ListCell *cell;

	materialization_check_entries(model);
	if (model->problem != NULL)
	{
		ledger_log(
			cause,
			(Event){.name = edit->materialization,
					.action = "declined",
					.detail = psprintf(
						"The lifted entries go back into the draft once it is well formed. %s",
						model->problem),
					.once = true});
		return NULL;
	}

	foreach(cell, lifts_to_put_back(cause->draft_id, edit))
	{
		Lift *lift = lfirst(cell);
		Binding *binding = lift->taken_back ? NULL : task_follow_binding(model, lift->binding);

		if (binding != NULL && !binding_contradicts(binding, &lift->entry) &&
			binding_entry(binding, lift->entry.kind, lift->entry.field) == NULL)
			revision_put_back(revision, binding, &lift->entry, NULL);
	}
	return revision_finish(revision, NULL);
}

static void
undo_edit(const Cause *cause, const DraftEdit *edit)
{
	const char *name = edit->materialization;
	DraftSpec *drafted = host_draft_spec(cause->draft_id, name);
	const text *spec = drafted ? stored_json(&drafted->spec) : NULL;
	const char *detail = "The lifted entries are back in the draft.";

	if (spec == NULL || drafted->type != SPEC_MATERIALIZATION)
		detail = "The user has taken the edited model out of the draft.";
	else if (strcmp(digest_of(spec), edit->digest) != 0)
	{
		if ((spec = put_entries_back(cause, edit, spec)) == NULL)
			return;
		host_set_draft_spec(cause->draft_id, name, spec);
		detail =
			"The lifted entries that still apply are back in the draft, beside the user's own edit.";
	}
	else if (edit->added)
	{
		host_delete_draft_spec(cause->draft_id, name);
		detail = "The copy that was added to the draft is gone from it again.";
	}
	else
		host_set_draft_spec(cause->draft_id, name, splice_undo_cuts(spec, edit->cuts));

	ledger_take_back_edit(cause->draft_id, name, cause);
	ledger_log(cause, (Event){.name = name, .action = "undone", .detail = detail});
}

/*
 * Takes back the edits of the cause's draft.  Those of prepare_draft() await their publication.
 */
void
undo_edits(const Cause *cause, bool requested_too)
{
	ListCell *cell;

	foreach(cell, ledger_edits(cause->draft_id))
	{
		const DraftEdit *edit = lfirst(cell);
		MemoryContext outer = scratch_begin();

		if (requested_too || !edit->requested)
			undo_edit(cause, edit);
		scratch_end(outer);
	}
}

/* Takes back what may be, once no publication is using the draft. */
void
undo_if_idle(const Cause *cause, const DraftUse *use)
{
	if (use->queued)
		return;
	if (!use->last_sealed)
		undo_edits(cause, false);
	ledger_drop_taken_back(cause->draft_id);
}

/* For a draft that is gone, or about to be. */
void
forget_edits(FlowId draft_id)
{
	ListCell *cell;

	foreach(cell, ledger_edits(draft_id))
		ledger_take_back_edit(draft_id, ((DraftEdit *) lfirst(cell))->materialization, NULL);
}

/* The blockers of one collection's reset. */
typedef struct Complaint
{
	StringInfoData text;
	int blockers;
} Complaint;

static void
gather_blockers(Reader *reader, void *arg)
{
	NameMap *complaints = arg;
	const Binding *aborted = NULL;
	ListCell *cell;

	foreach(cell, reader->mode == MODE_ENFORCE ? reader->findings : NIL)
	{
		const Finding *finding = lfirst(cell);
		Complaint *complaint = name_map_get(complaints, finding->collection->name);

		if (finding->verdict != VERDICT_BLOCK || complaint == NULL)
			continue;
		if (finding->blocker == BLOCKER_ABORT)
		{
			if (finding->binding == aborted)
				continue;
			aborted = finding->binding;
		}
		if (++complaint->blockers <= MAX_BLOCKERS_TO_NAME)
			appendStringInfo(
				&complaint->text, "%sMaterialization %s blocks the reset of %s. %s",
				complaint->blockers > 1 ? "\n" : "", reader->name, finding->collection->name,
				describe_blocker(finding->blocker, finding->binding, finding->entry));
	}
}

/* The agent's own errors speak of a materialization that the user may never have opened. */
static void
explain_blockers(const FlowPublication *publication, const char *owner)
{
	Survey *survey = survey_of_draft(publication->draft_id, owner, publication->user_id);
	NameMap *complaints = name_map_create();
	ListCell *cell;

	if (survey->problem != NULL || survey->collections == NIL)
		return;

	foreach(cell, survey->collections)
	{
		const Outlook *collection = lfirst(cell);
		Complaint *complaint = palloc0(sizeof(Complaint));

		initStringInfo(&complaint->text);
		name_map_put(complaints, collection->name, collection->is_reset ? complaint : NULL);
	}
	survey_readers(survey, gather_blockers, complaints);

	foreach(cell, survey->collections)
	{
		const char *name = ((Outlook *) lfirst(cell))->name;
		Complaint *complaint = name_map_get(complaints, name);

		if (complaint == NULL || complaint->blockers == 0)
			continue;
		if (complaint->blockers > MAX_BLOCKERS_TO_NAME)
			appendStringInfo(&complaint->text, "\nThere are %d more like these.",
							 complaint->blockers - MAX_BLOCKERS_TO_NAME);
		host_add_draft_error(publication->draft_id, psprintf("flow://collection/%s", name),
							 complaint->text.data);
	}
}

typedef struct Undoing
{
	const Row *row;
	Cause cause;
} Undoing;

static void
undo_step(void *arg)
{
	Undoing *undoing = arg;
	const FlowPublication *publication;
	bool has_lifts;
	bool build_failed;
	const char *owner;

	if (ledger_is_paused())
		return;

	publication = host_read_publication(undoing->row);
	undoing->cause = publication_cause(publication);
	has_lifts = ledger_lifted_tasks(publication->draft_id) != NIL;
	build_failed = strcmp(publication->status, "buildFailed") == 0;
	if (!has_lifts && !build_failed)
		return;

	/*
	 * Without the lock, two publications that end together would each leave this to the other.
	 * But whoever is deleting the draft may be waiting for the errors that the agent has
	 * deleted.
	 */
	if (!host_pin_draft(publication->draft_id) ||
		(owner = lock_draft(publication->draft_id, WAIT)) == NULL)
		return;

	if (has_lifts)
	{
		DraftUse use = draft_use(publication->draft_id, 0);

		/* If one was committed during a pause, its lifts have yet to become holds. */
		if (use.committed == NULL && !publication->sealed)
			undo_if_idle(&undoing->cause, &use);
	}
	if (build_failed)
		explain_blockers(publication, owner);
}

/* If this raised, the agent would build the publication again without end. */
void
undo_publication(const Row *publication)
{
	Undoing undoing = {publication, {0}};

	(void) attempt_or_step_aside("Undo", undo_step, &undoing, NULL, &undoing.cause);
}
