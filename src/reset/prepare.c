/*
 * prepare.c
 *		Prepare: places the entries of a draft, so that the agent builds it right.
 *
 * The agent validates in memory, before it writes anything, so the draft is the only place where
 * a reset can be helped along.  Prepare may run many times on one draft.  Each time it first
 * takes back its earlier edits, unless the draft is sealed or its user has edited that spec since.
 */
#include "postgres.h"

#include "db/history.h"
#include "model/binding.h"
#include "reset/apply.h"
#include "reset/draft.h"
#include "reset/messages.h"
#include "reset/reset.h"
#include "reset/versions.h"

#define MSG_COPY SIGNATURE "added so that a collection that it reads can be published"

typedef struct Preparation
{
	const Row *row;				  /* that set it off: of a publication, or of a draft */
	FlowPublication *publication; /* NULL if that is still to come */
	Cause cause;
	MemoryContext context;
	bool is_queued;	 /* the draft has been submitted */
	bool is_notable; /* the user should hear why it is declined */
	bool knows_seal; /* the next member has been read */
	bool is_sealed;
	ErrorData *refusal;
} Preparation;

/* Has a queued publication a hash of the draft?  Any edit would fail that publication. */
static bool
is_sealed(Preparation *preparation)
{
	const Cause *cause = &preparation->cause;

	if (preparation->publication != NULL && preparation->publication->sealed)
		return true;
	if (!preparation->knows_seal && host_has_column("publications", "draft_content_hash"))
		preparation->is_sealed =
			host_draft_use(cause->draft_id, cause->publication_id).queued_sealed;
	preparation->knows_seal = true;
	return preparation->is_sealed;
}

/* Logs that a spec of the draft is left as it is, and why. */
static void
decline(const Preparation *preparation, const char *name, const char *reason)
{
	log_event(&preparation->cause, (Event){.name = name,
										   .action = "declined",
										   .detail = psprintf(LEFT_TO_AGENT "%s", reason)});
}

/*
 * A StoredEntry for each requirement or exclusion that the actions move.  A parent is left out:
 * without its name in "held" it passes for the user's own exclusion, which it may well be.
 */
static List *
moved_entries(const TaskFacts *task, const List *actions)
{
	Binding **by_index;
	List *moved = NIL;

	if (!(actions_effects(actions) & DO_MOVE))
		return NIL;

	by_index = task_without_shared_paths(task->model);
	foreach_ptr(const Action, action, actions)
	{
		if (action->effects & DO_MOVE && action->entry->entry.kind != ENTRY_PARENT)
			moved = lappend(moved,
							palloc_copy(StoredEntry, by_index[action->binding->binding->index],
										action->entry->entry));
	}
	return moved;
}

/* Records a drafted task as it is submitted, since the draft may have another by the commit. */
static void
note_submission(const Preparation *preparation, const char *name, const text *spec)
{
	const Cause *cause = &preparation->cause;
	const text *bindings = NULL;

	if (preparation->publication == NULL)
		return;
	if (!edit_is_current_copy(first_or_null(state_edits(cause->draft_id, name)), spec))
		bindings = task_of_bindings(materialization_read_drafted(spec)->bindings);
	state_add_submission(cause, name, bindings);
}

/* Edits the task in its draft, or adds an edited copy of it. */
static void
edit_draft(const Preparation *preparation, const TaskInput *input, const TaskFacts *task,
		   const List *actions)
{
	FlowId draft_id = preparation->cause.draft_id;
	const text *spec = revise_task(task, actions);
	DraftEdit edit = {.materialization = task->name,
					  .added = input->drafted == NULL,
					  .requested = !preparation->is_queued,
					  .digest = digest_of(span_of_text(spec)),
					  .notes = actions_history(task, actions)};

	if (!edit.added)
	{
		Span bindings = task->model->binding_array;

		edit.written.datum = PointerGetDatum(
			cstring_to_text_with_len(bindings.start, (int) span_length(bindings)));
		host_set_draft_spec(draft_id, task->name, spec, 0);
	}
	else if (!host_add_draft_spec(draft_id, input->live, spec, MSG_COPY))
	{
		decline(preparation, task->name, "Its user has added this name to it meanwhile.");
		return;
	}

	state_add_edit(draft_id, &edit, moved_entries(task, actions));
	note_submission(preparation, task->name, spec);
	log_events(&preparation->cause, actions_events(task, actions));
}

/* Has the task a hold, or an entry that the agent may drop? */
static bool
has_entries_at_risk(const TaskFacts *task)
{
	if (task->has_holds || task_has_held(task->model))
		return true;
	foreach_ptr(const BindingFacts, b, task->bindings)
	{
		foreach_ptr(const EntryFacts, e, b->entries)
		{
			if (e->field == FIELD_MISSING)
				return true;
		}
	}
	return false;
}

/* Notes a drafted task that needs no edit.  Settle then knows that Prepare has judged this text. */
static void
note_unedited(const Preparation *preparation, const TaskInput *input, const TaskFacts *task)
{
	DraftEdit edit = {.materialization = task->name};

	if (input->drafted == NULL || !preparation->is_queued)
		return;
	if (!has_entries_at_risk(task))
		return;
	edit.digest = digest_of(task->model->root);
	state_add_edit(preparation->cause.draft_id, &edit, NIL);
	note_submission(preparation, task->name, task->model->spec);
}

/* Carries out the actions for one task of the draft.  The first refusal ends all work. */
static void
prepare_task(const TaskInput *input, const TaskFacts *task, const List *actions, void *arg)
{
	Preparation *preparation = arg;
	int effects = actions_effects(actions);

	if (preparation->refusal != NULL)
		return;

	if (effects & DO_REFUSE)
	{
		MemoryContext caller = MemoryContextSwitchTo(preparation->context);

		preparation->refusal = actions_refusal(task, actions);
		MemoryContextSwitchTo(caller);
	}
	else if (!(effects & DO_EDIT))
	{
		note_unedited(preparation, input, task);
		log_events(&preparation->cause, actions_events(task, actions));
	}
	else if (is_sealed(preparation))
		decline(
			preparation, task->name,
			"It was sealed before it could be prepared for what is live now. Stage and submit "
			"it again.");
	else
		edit_draft(preparation, input, task, actions);
}

/* Locks the draft, takes back earlier edits, and makes those that it needs now. */
static void
prepare_draft(Preparation *preparation)
{
	const Cause *cause = &preparation->cause;
	const char *owner = host_lock_draft(cause->draft_id, WAIT);
	DraftAnalysis *analysis;

	if (owner == NULL)
		return;
	if (state_knows_draft(cause->draft_id) && !is_sealed(preparation))
		undo_edits(cause, true);

	analysis = analyze_draft(
		cause, owner, preparation->publication ? preparation->publication->user_id : owner);

	/* Anyone can hear that an event is logged, which must not tell them whose names we know. */
	if (analysis->problem == NULL)
		visit_decisions(analysis, prepare_task, preparation);
	else if (preparation->is_notable)
		decline(preparation, analysis->problem_name, analysis->problem);
}

/* Most drafts are left after a quick look. */
static void
prepare_if_concerned(Preparation *preparation)
{
	DraftKind kind = draft_kind(preparation->cause.draft_id);

	preparation->is_notable = kind == DRAFT_NOTABLE;
	if (kind != DRAFT_UNCONCERNED)
		prepare_draft(preparation);
}

/* A pause stops edits, not the record. */
static void
note_draft_while_paused(const Preparation *preparation)
{
	foreach_ptr(const DraftSpec, drafted, host_draft_specs(preparation->cause.draft_id))
	{
		MemoryContext outer;
		const text *spec;

		if (drafted->type != SPEC_MATERIALIZATION)
			continue;

		outer = scratch_begin();
		spec = draft_spec_model(drafted);
		if (spec != NULL)
			note_submission(preparation, drafted->name, spec);
		scratch_end(outer);
	}
}

/* For try_step(), on a row of publications. */
static bool
prepare_for_publication(void *arg)
{
	Preparation *preparation = arg;

	preparation->publication = host_read_publication(preparation->row);
	preparation->cause = publication_cause(preparation->publication);
	if (state_is_paused())
		note_draft_while_paused(preparation);
	else
		prepare_if_concerned(preparation);
	return true;
}

/* For a publication that has just been queued.  After an error, it is the agent's to answer. */
void
prepare_publication(const Row *publication)
{
	Preparation preparation = {
		.row = publication, .context = CurrentMemoryContext, .is_queued = true};

	if (try_step("Prepare", prepare_for_publication, &preparation, NULL, &preparation.cause) &&
		preparation.refusal != NULL)
		ThrowErrorData(preparation.refusal);
}

/* For try_step(), on a row of drafts. */
static bool
prepare_for_staging(void *arg)
{
	Preparation *preparation = arg;

	if (state_is_paused() || !host_has_column("publications", "draft_content_hash"))
		return true;
	preparation->cause.draft_id = row_id(preparation->row, "id");
	prepare_if_concerned(preparation);
	return true;
}

/*
 * Newer versions of flowctl stage a draft in one transaction, and seal it as they submit it in
 * the next.  So it has to be prepared at the end of the first.  Its user may go on staging, so a
 * refusal waits for the submission.
 */
void
prepare_staged_draft(const Row *draft)
{
	Preparation preparation = {.row = draft, .context = CurrentMemoryContext};

	(void) try_step("Prepare", prepare_for_staging, &preparation, NULL, &preparation.cause);
}

/* For a draft that is about to be sealed.  The caller asked, so it gets any error. */
ENTRY_POINT(prepare_draft)
{
	Datum draft_id = required_argument(fcinfo, 0, "draft_id");
	Preparation preparation = {.cause.draft_id = flow_id_from_datum(draft_id),
							   .context = CurrentMemoryContext,
							   .is_notable = true};

	if (host_draft_owner(preparation.cause.draft_id) == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("draft %s does not exist",
							   DatumGetCString(DirectFunctionCall1(macaddr8_out, draft_id)))));

	if (state_is_active())
		prepare_draft(&preparation);
	else
		ereport(NOTICE,
				(errmsg("flowrules is paused or detached, so the draft is left as it is")));
	if (preparation.refusal != NULL)
		ThrowErrorData(preparation.refusal);
	PG_RETURN_VOID();
}

/* For a draft that an earlier release had prepared, in its own way. */
void
prepare_again(FlowId draft_id, bool is_queued)
{
	Preparation preparation = {
		.cause.draft_id = draft_id, .context = CurrentMemoryContext, .is_queued = is_queued};

	prepare_draft(&preparation);
}
