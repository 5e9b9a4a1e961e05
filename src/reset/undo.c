/*
 * undo.c
 *		Undo: after a dry run or a failure, gives the draft back as its user wrote it, and
 *		says which readers block its resets.
 */
#include "postgres.h"

#include "reset/reset.h"

/* The dashboard shows an error whole, so one that lists blockers stops at this many. */
#define MAX_BLOCKERS_TO_NAME 10

/* For a model that is as Prepare left it: each edited binding gets its own bytes back. */
static const text *
undo_exactly(DraftEdit *edit, const TaskModel *model)
{
	const List *written = stored_materialization(edit->written)->bindings;
	const List *prepared = stored_materialization(edit->prepared)->bindings;
	Splicer *splicer = splicer_begin(model->spec);
	int next = 0;

	foreach_ptr(const Binding, binding, model->bindings)
	{
		if (next < list_length(prepared) &&
			span_same_bytes(binding->node, ((Binding *) list_nth(prepared, next))->node))
			splice_replace(splicer, binding->node,
						   ((Binding *) list_nth(written, next++))->node);
	}
	Assert(next == list_length(prepared));
	return splicer_finish(splicer);
}

/* Takes back the entries, paths and counters that Prepare put in, where they still stand. */
static void
undo_additions(Revision *revision, DraftEdit *edit, TaskModel *model)
{
	const TaskModel *written = stored_materialization(edit->written);
	const TaskModel *prepared = stored_materialization(edit->prepared);

	foreach_ptr(Binding, ours, prepared->bindings)
	{
		Binding *theirs = list_nth(written->bindings, ours->index);
		Binding *now = task_find_binding(model, ours);

		/* A binding that has lost its path is a file, and all that it has is its user's own. */
		if (now == NULL || (binding_has_path(ours) && !binding_has_path(now)))
			continue;
		foreach_ptr(const Entry, entry, binding_entries(ours))
		{
			const Entry *there = binding_entry(now, entry->kind, entry->field);

			if (binding_entry(theirs, entry->kind, entry->field) == NULL && there != NULL &&
				canonical_equal(there->config, entry->config))
				revision_lift(revision, now, entry);
		}
		if (!canonical_equal(ours->path, theirs->path) &&
			canonical_equal(now->path, ours->path))
			revision_of(revision, now)->path = &theirs->path;
		if (ours->backfill != theirs->backfill && now->backfill == ours->backfill)
			revision_of(revision, now)->backfill = &theirs->backfill;
	}
}

/* Puts the lifted entries back, but for those of a copy that the live spec has lost since. */
static void
undo_lifts(Revision *revision, FlowId draft_id, const DraftEdit *edit, TaskModel *model)
{
	LiveSpec *live =
		edit->added ? host_live_spec(edit->materialization, SPEC_MATERIALIZATION) : NULL;
	TaskModel *live_model = live ? stored_materialization(live->spec) : NULL;
	NameMap *held = name_map_create();
	NameMap *restored = name_map_create();
	NameMap *missing = name_map_create(); /* the keys of earlier lifts, to their bindings */

	foreach_ptr(Hold, hold, edit->added ? state_holds(edit->materialization, NIL) : NIL)
	{
		if (hold_state_is_open(hold->state))
			name_map_put(held, hold->entry.field, hold);
	}

	foreach_ptr(Lift, lift, state_lifts(draft_id, edit->materialization))
	{
		const Entry *entry = &lift->entry;
		Binding *binding = task_find_binding(model, lift->binding);
		char *key = binding ? psprintf("%d %s", binding->index, entry->field) : NULL;

		if (binding == NULL || binding_entry(binding, entry->kind, entry->field) != NULL ||
			binding_opposite(binding, entry) != NULL || name_map_get(restored, key) != NULL)
			continue;
		name_map_put(missing, key, lift->taken_back ? binding : NULL);
		if (lift->taken_back || (edit->added && name_map_get(held, entry->field) == NULL &&
								 !binding_entry(task_find_binding(live_model, lift->binding),
												entry->kind, entry->field)))
			continue;
		revision_restore(revision, binding, entry, NULL);
		name_map_put(restored, key, key);
	}

	/* The text may date from an earlier lift, which counts only for a binding with a path. */
	foreach_ptr(Binding, binding, name_map_values(missing))
		revision_of(revision, binding)->path = NULL;
}

/* Returns what to log, or NULL if the edit cannot be taken back yet. */
static const char *
undo_drafted_spec(const Cause *cause, DraftEdit *edit, const DraftSpec *drafted,
				  const text *spec)
{
	const char *name = edit->materialization;
	bool is_unchanged = strcmp(digest_of(span_of_text(spec)), edit->digest) == 0;
	bool is_same_copy =
		drafted->expect_pub_id == (edit->advanced ? edit->advanced : edit->expected);
	FlowId expected = is_same_copy && edit->advanced ? edit->expected : 0;
	TaskModel *model = materialization_read_drafted(spec);
	Revision *revision;

	if (is_unchanged && edit->added)
	{
		host_delete_draft_spec(cause->draft_id, name);
		return "The copy that was added to the draft is gone from it again.";
	}

	if (is_unchanged && is_same_copy && edit->written.datum)
	{
		host_set_draft_spec(cause->draft_id, name, undo_exactly(edit, model), expected);
		return "The draft is again as its user wrote it.";
	}

	if (model->problem != NULL)
	{
		log_event(cause, (Event){.name = name,
								 .action = "declined",
								 .detail = psprintf(
									 "The lifted entries go back into the draft once it is "
									 "well formed. %s",
									 model->problem),
								 .once = true});
		return NULL;
	}

	/* A later copy of the live spec has those entries and counters in its own right. */
	revision = revision_begin(model);
	if (is_same_copy)
		undo_additions(revision, edit, model);
	undo_lifts(revision, cause->draft_id, edit, model);
	host_set_draft_spec(cause->draft_id, name, revision_finish(revision), expected);
	return "The lifted entries that still apply are back in the draft, beside the user's own edit.";
}

/* Takes back the edits of the cause's draft.  Those of prepare_draft() await their publication. */
void
undo_edits(const Cause *cause, bool requested_too)
{
	foreach_ptr(DraftEdit, edit, state_edits(cause->draft_id, NULL))
	{
		const char *detail = "The user has taken the edited model out of the draft.";
		const DraftSpec *drafted;
		const text *spec;
		MemoryContext outer;

		if (edit->requested && !requested_too)
			continue;

		outer = scratch_begin();
		drafted = host_draft_spec(cause->draft_id, edit->materialization);
		spec = draft_spec_model(drafted);
		if (spec != NULL && drafted->type == SPEC_MATERIALIZATION)
			detail = undo_drafted_spec(cause, edit, drafted, spec);
		if (detail != NULL)
		{
			state_take_back_edit(cause, edit->materialization);
			log_event(
				cause,
				(Event){.name = edit->materialization, .action = "undone", .detail = detail});
		}
		scratch_end(outer);
	}
}

/*
 * Takes back what may be, once no publication is using the draft.  One that was committed
 * during a pause has lifts that have yet to become holds.
 */
void
undo_if_idle(const Cause *cause, const DraftUse *use)
{
	if (!use->queued && !use->last_sealed && use->committed == NULL)
		undo_edits(cause, false);
}

/* The blockers of one collection's reset. */
typedef struct BlockerMessage
{
	StringInfoData text;
	int blockers;
} BlockerMessage;

static void
add_blockers(const TaskInput *input, const TaskFacts *task, const List *actions, void *arg)
{
	foreach_ptr(const Action, action, actions)
	{
		const char *collection =
			action->effects & DO_BLOCK ? binding_collection(action->binding->binding) : NULL;
		BlockerMessage *message = collection ? name_map_get(arg, collection) : NULL;

		if (message != NULL && ++message->blockers <= MAX_BLOCKERS_TO_NAME)
			appendStringInfo(&message->text, "%sMaterialization %s blocks the reset of %s. %s",
							 message->blockers > 1 ? "\n" : "", task->name, collection,
							 action_sentence(task, action));
	}
}

/* The agent's own errors speak of a materialization that the user may never have opened. */
static void
explain_blockers(const Cause *cause, const char *owner, const char *submitter)
{
	DraftAnalysis *analysis = analyze_draft(cause, owner, submitter);
	NameMap *messages = name_map_create();

	if (analysis->problem != NULL || analysis->collections == NIL)
		return;

	foreach_ptr(const CollectionState, collection, analysis->collections)
	{
		BlockerMessage *message = palloc0(sizeof(BlockerMessage));

		initStringInfo(&message->text);
		name_map_put(messages, collection->name, collection->is_reset ? message : NULL);
	}
	visit_decisions(analysis, add_blockers, messages);

	foreach_ptr(const CollectionState, collection, analysis->collections)
	{
		BlockerMessage *message = name_map_get(messages, collection->name);

		if (message == NULL || message->blockers == 0)
			continue;
		if (message->blockers > MAX_BLOCKERS_TO_NAME)
			appendStringInfo(&message->text, "\nThere are %d more like these.",
							 message->blockers - MAX_BLOCKERS_TO_NAME);
		host_add_draft_error(cause->draft_id,
							 psprintf("flow://collection/%s", collection->name),
							 message->text.data);
	}
}

typedef struct Ending
{
	const Row *row;
	Cause cause;
} Ending;

static bool
undo_step(void *arg)
{
	Ending *ending = arg;
	const FlowPublication *publication;
	bool has_edits;
	bool build_failed;
	const char *owner;

	if (state_is_paused())
		return true;

	publication = host_read_publication(ending->row);
	ending->cause = publication_cause(publication);
	has_edits = state_edited_tasks(publication->draft_id) != NIL;
	build_failed = strcmp(publication->status, "buildFailed") == 0;

	/*
	 * Without the lock, two publications that end together would each leave this to the other.
	 * But whoever is deleting the draft may be waiting for the errors that the agent has
	 * deleted.
	 */
	if ((!has_edits && !build_failed) || !host_pin_draft(publication->draft_id) ||
		(owner = host_lock_draft(publication->draft_id, WAIT)) == NULL)
		return true;

	if (has_edits && !publication->sealed)
	{
		DraftUse use = host_draft_use(publication->draft_id, 0);

		undo_if_idle(&ending->cause, &use);
	}
	if (build_failed)
		explain_blockers(&ending->cause, owner, publication->user_id);
	return true;
}

/* If this raised, the agent would build the publication again without end. */
void
undo_publication(const Row *row)
{
	Ending ending = {row, {0}};

	(void) try_step("Undo", undo_step, &ending, NULL, &ending.cause);
}
