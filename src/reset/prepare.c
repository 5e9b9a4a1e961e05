/*
 * prepare.c
 *		Prepare: edits a submitted draft so that the agent builds it right.
 *
 * The agent validates in memory, before it writes anything, so the draft is the only place
 * where a reset can be helped along.  A lift is only a record until its publication commits:
 * Settle then turns it into a hold, and after any other ending Undo takes it back.
 */
#include "postgres.h"

#include "reset/reset.h"

typedef struct Preparation
{
	const Row *row;				  /* of the publication; NULL for prepare_draft() */
	FlowPublication *publication; /* read from it */
	Cause cause;
	MemoryContext context;
	bool knows_seal; /* the next member has been read */
	bool is_sealed;
	bool is_ordinary; /* well formed, and without a reset */
	ErrorData *refusal;
} Preparation;

static bool
is_sealed(Preparation *preparation)
{
	const Cause *cause = &preparation->cause;

	if (!preparation->knows_seal)
		preparation->is_sealed =
			(preparation->publication && preparation->publication->sealed) ||
			host_draft_use(cause->draft_id, cause->publication_id).queued_sealed;
	preparation->knows_seal = true;
	return preparation->is_sealed;
}

static void
decline(const Preparation *preparation, const char *name, const char *reason)
{
	log_event(&preparation->cause, (Event){.name = name,
										   .action = "declined",
										   .detail = psprintf(LEFT_TO_AGENT "%s", reason)});
}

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
	else if (!(effects & (DO_EDIT | DO_ADVANCE)))
		log_events(&preparation->cause, actions_events(task, actions));
	else if (is_sealed(preparation))
		decline(preparation, task->name,
				"It is sealed. Its submitter can call "
				"flowrules.prepare_draft() before sealing it.");
	else
		apply_to_draft(&preparation->cause, input, task, actions, preparation->row == NULL);
}

static void
prepare_locked_draft(Preparation *preparation, const char *owner)
{
	List *edited = state_edited_tasks(preparation->cause.draft_id);
	DraftAnalysis *analysis;

	/* Start from what the user wrote. */
	if (edited != NIL && !is_sealed(preparation))
		undo_edits(&preparation->cause, true);

	analysis =
		analyze_draft(&preparation->cause, owner,
					  preparation->publication ? preparation->publication->user_id : owner);
	foreach_ptr(char, name, edited)
		name_map_put(analysis->context->edited, name, name);

	/* Anyone can hear that an event is logged, which must not tell them whose names we know. */
	if (analysis->problem == NULL)
		visit_decisions(analysis, prepare_task, preparation);
	else if (!preparation->is_ordinary)
		decline(preparation, analysis->problem_name, analysis->problem);
}

static bool
knows_any(const List *names)
{
	foreach_ptr(const char, each, names)
	{
		Arg name = arg_text(each);

		if (state_has_record(OF_TASK_HOLDS, name) || state_has_record(OF_TASK_BEHIND, name) ||
			state_has_record(OF_COLLECTION_OPEN_HOLDS, name) ||
			state_has_record(OF_COLLECTION_RESET, name))
			return true;
	}
	return false;
}

static bool
prepare_step(void *arg)
{
	Preparation *preparation = arg;
	List *names = NIL;
	const char *owner;

	if (state_is_paused())
		return true;

	preparation->publication = host_read_publication(preparation->row);
	preparation->cause = publication_cause(preparation->publication);
	preparation->is_ordinary = !draft_stands_out(preparation->cause.draft_id, &names);
	if (preparation->is_ordinary && !knows_any(names) &&
		state_edited_tasks(preparation->cause.draft_id) == NIL)
		return true;
	if ((owner = host_lock_draft(preparation->cause.draft_id, WAIT)) != NULL)
		prepare_locked_draft(preparation, owner);
	return true;
}

/* For a publication that has just been queued.  After an error, it is the agent's to answer. */
void
prepare_publication(const Row *row)
{
	Preparation preparation = {.row = row, .context = CurrentMemoryContext};

	if (try_step("Prepare", prepare_step, &preparation, NULL, &preparation.cause) &&
		preparation.refusal != NULL)
		ThrowErrorData(preparation.refusal);
}

/* For a draft that is about to be sealed.  The caller asked, so it gets any error. */
ENTRY_POINT(prepare_draft)
{
	Datum draft_id = required_argument(fcinfo, 0, "draft_id");
	Preparation preparation = {.cause.draft_id = flow_id_from_datum(draft_id),
							   .context = CurrentMemoryContext};
	const char *owner = host_lock_draft(preparation.cause.draft_id, WAIT);

	if (owner == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("draft %s does not exist",
							   DatumGetCString(DirectFunctionCall1(macaddr8_out, draft_id)))));

	/* A lift that no Settle turns into a hold would be lost. */
	if (!state_is_active())
		ereport(NOTICE,
				(errmsg("flowrules is paused or detached, so the draft is left as it is")));
	else
		prepare_locked_draft(&preparation, owner);
	if (preparation.refusal != NULL)
		ThrowErrorData(preparation.refusal);
	PG_RETURN_VOID();
}
