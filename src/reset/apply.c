/*
 * apply.c
 *		Carrying out what decide.c has returned for a spec.
 *
 * A live spec gets one splice and one amendment, then one statement for its holds and one for
 * its events.  A drafted one gets one splice, and a record from which Undo can take it back.
 */
#include "postgres.h"

#include "reset/reset.h"

/* All that the actions do between them. */
int
actions_effects(const List *actions)
{
	int effects = 0;

	foreach_ptr(const Action, action, actions)
		effects |= action->effects;
	return effects;
}

static Revision *
revise_task(const TaskFacts *task, const List *actions)
{
	Revision *revision = revision_begin(task->model);

	foreach_ptr(const Action, action, actions)
	{
		const BindingFacts *b = action->binding;

		if (action->effects & DO_LIFT)
			revision_lift(revision, b->binding, &action->entry->entry);
		if (action->effects & DO_RESTORE)
			revision_restore(revision, b->binding, &action->entry->entry, b->before);
		if (action->effects & DO_SET_PATH)
			revision_of(revision, b->binding)->path = &b->live_path;
		if (action->effects & DO_SET_COUNTER)
			revision_of(revision, b->binding)->backfill = &action->counter;
		if (action->effects & DO_DISABLE && b->policy == POLICY_DISABLE_TASK)
			revision->disable_task = true;
		else if (action->effects & DO_DISABLE)
			revision_of(revision, b->binding)->disable = true;
	}
	return revision;
}

static text *
revise_collection(const TaskFacts *collection, const List *actions)
{
	List *removed = NIL;
	List *restored = NIL;

	foreach_ptr(const Action, action, actions)
	{
		if (action->effects & DO_LIFT)
			removed = lappend(removed, &action->entry->entry);
		if (action->effects & DO_RESTORE)
			restored = lappend(restored, &action->entry->entry);
	}
	return collection_revise(collection->collection, removed, restored);
}

/*
 * Is the amended model the one from before the agent's write, which nobody submitted?  A reset
 * needs its new id all the same, or no reader would be built again.
 */
static bool
is_round_trip(const TaskFacts *task, const text *spec)
{
	if (task->before == NULL || task->submitted)
		return false;
	if (task->collection != NULL)
		return !((BindingFacts *) linitial(task->bindings))->is_reset &&
			   span_same_bytes(span_of_text(stored_json(task->before->spec)),
							   span_of_text(spec));
	return materializations_agree(task->model_before, task_read(TASK_MATERIALIZATION, spec),
								  true);
}

/* Does nothing happen to the model but what Prepare can do again to a copy from before? */
static bool
only_returns(const TaskFacts *task, const List *actions)
{
	foreach_ptr(const Action, action, actions)
	{
		if (action->effects & DO_EDIT && action->rule != RULE_RETURN &&
			action->rule != RULE_KEEP_AGAIN && action->rule != RULE_PURGE_PARENT &&
			action->rule != RULE_FILL_COLUMN && action->rule != RULE_KEEP_COUNTER)
			return false;
	}
	return !task->built || (task->before != NULL && !task->submitted &&
							materializations_agree(task->model_before, task->model, false));
}

/*
 * In a commit, the host wakes each spec that it wrote, and a collection's controller wakes the
 * readers that have an edge.
 */
static void
wake_controller(const TaskFacts *task, const List *actions)
{
	bool needs_waking = task->step != STEP_COMMIT;
	const char *what;

	foreach_ptr(const Action, action, task->built ? NIL : actions)
		needs_waking |= action->effects & DO_REBUILD && action->binding != NULL &&
						(action->binding->binding->disabled || action->rule != RULE_RETURN);
	if (!needs_waking || host_wake(task->live))
		return;

	what = psprintf("the controller of %s", task->name);
	if (task->step == STEP_COMMIT)
		report_concurrent_change(what);
	report_locked(what);
}

/* Returns the id of the history row that explains the change, if there is one. */
static FlowId
amend_spec(TaskFacts *task, const List *actions)
{
	int effects = actions_effects(actions);
	Amendment amendment = {.live = task->live ? task->live : task->deleted,
						   .before = task->before,
						   .reason = actions_history(task, actions),
						   .rebuild = effects & DO_REBUILD,
						   .rewind = effects & DO_REWIND};
	FlowId last_pub_id;
	FlowId pub_id;
	bool is_return;

	if (amendment.live == NULL || (amendment.reason == NULL && !amendment.rebuild))
		return 0;

	if (effects & DO_EDIT)
	{
		amendment.spec = task->collection ? revise_collection(task, actions)
										  : revision_finish(revise_task(task, actions));
		amendment.is_round_trip = is_round_trip(task, amendment.spec);
	}
	last_pub_id = (task->before ? task->before : amendment.live)->last_pub_id;
	is_return = amendment.spec != NULL && !amendment.is_round_trip &&
				task->collection == NULL && only_returns(task, actions);
	amendment.continues_last = is_return && task->state.returns_until == last_pub_id;

	pub_id = amend(&amendment);
	if (is_return)
	{
		if (!amendment.continues_last)
			task->state.returns_since = last_pub_id;
		task->state.returns_until = pub_id;
		state_save_task(task->name, &task->state);
	}
	if (effects & (task->collection ? DO_LIFT | DO_REBUILD : DO_REBUILD))
		wake_controller(task, actions);
	return pub_id;
}

/* Makes every change of a hold's state.  An entry whose hold is closed gets a new one. */
static void
move_hold(const TaskFacts *task, const Action *action, FlowId build_id, List **holds)
{
	EntryFacts *e = action->entry;

	if (e->hold == NULL || !hold_state_is_open(e->hold->state))
	{
		Hold *earlier = e->hold;

		e->hold = palloc_copy(Hold, .owner = task->name, .binding = action->binding->binding,
							  .entry = e->entry);
		*holds = lappend(*holds, e->hold);
		if (earlier != NULL)
		{
			e->hold->returned_pub_id = earlier->returned_pub_id;
			e->hold->in_doubt = earlier->in_doubt;
			earlier->followed = false;
			earlier->changed = true;
		}
	}

	if (!hold_may_move(e->hold->state, action->state))
		elog(ERROR, "a hold cannot go from %s to %s", hold_state_name(e->hold->state),
			 hold_state_name(action->state));
	e->hold->state = action->state;
	e->hold->build_id = build_id;
	e->hold->rebuilds = 0;
	e->hold->followed = action->state == HOLD_RELEASED ||
						(action->state >= HOLD_RESTORED && action->state != HOLD_SUPERSEDED &&
						 task->collection == NULL);
	e->hold->changed = true;
}

/* Gives a hold its task, binding and entry as they are now, by which they will be found again. */
static void
update_hold(const TaskFacts *task, const BindingFacts *b, EntryFacts *e)
{
	Hold *hold = e->hold;
	bool put_back = !e->was_there && (hold->state == HOLD_HELD || hold->state == HOLD_LAPSED);
	bool in_doubt = (hold->in_doubt || put_back) && !task->unchecked;

	if (b->is_gone || hold->state == HOLD_SUPERSEDED)
		return;

	hold->changed |= strcmp(hold->owner, task->name) != 0 || hold->is_dormant == b->runs ||
					 !span_same_bytes(hold->binding->resource, b->binding->resource) ||
					 (hold_state_is_open(hold->state) &&
					  !span_same_bytes(hold->entry.config, e->entry.config));
	hold->owner = task->name;
	hold->binding = b->binding;
	hold->is_dormant = !b->runs;
	if (hold_state_is_open(hold->state))
		hold->entry = e->entry;

	/* Once a model without expect_pub_id has had the entry, one that lacks it means that. */
	if (e->author == AUTHOR_HAS_IT && (e->in_model != NULL || e->entry.kind == ENTRY_EXCLUDE))
	{
		hold->changed |= hold->in_doubt != in_doubt;
		hold->in_doubt = in_doubt;
	}
}

/* "pub_id" is that of the model as it is now stored, or zero if it is the one from before. */
static List *
change_holds(StepContext *context, const TaskFacts *task, const List *actions, FlowId pub_id)
{
	const LiveSpec *built = actions_effects(actions) & DO_REWIND ? task->before : task->live;
	List *holds = NIL;

	foreach_ptr(const BindingFacts, b, task->bindings)
	{
		foreach_ptr(const EntryFacts, e, b->entries)
			holds = e->hold ? lappend(holds, e->hold) : holds;
	}

	foreach_ptr(const Action, action, actions)
	{
		EntryFacts *e = action->entry;

		foreach_ptr(Hold, hold, action->rule == RULE_BUILD_AGAIN ? holds : NIL)
		{
			hold->rebuilds += hold->state == HOLD_RETURNING || hold->state == HOLD_DISABLING;
			hold->changed |= hold->rebuilds > 0;
		}
		if (e == NULL || action->observed)
			continue;
		if (action->state != HOLD_NONE)
			move_hold(task, action, built ? built->last_build_id : 0, &holds);
		if (action->state == HOLD_HELD)
			collection_ensure_clock(collection_of(
				context->collections, binding_collection(action->binding->binding)));
		if (e->hold == NULL)
			continue;

		if (action->effects & DO_FORGET)
			e->hold->followed = false;
		if (action->effects & DO_SET_COUNTER)
			e->hold->backfill = action->counter;

		/* Copies of the model from before lack the entry, or the counter. */
		if (pub_id != 0 && (action->effects & DO_SET_COUNTER ||
							(!e->was_there &&
							 (action->effects & DO_RESTORE || action->rule == RULE_RESTORED))))
		{
			e->hold->returned_pub_id = pub_id;
			e->hold->in_doubt |=
				!e->was_there && !(e->lifted && e->entry.kind == ENTRY_EXCLUDE);
			e->hold->changed = true;
		}
		e->hold->changed |= action->effects & DO_FORGET;
	}

	foreach_ptr(const BindingFacts, b, task->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			if (e->hold != NULL)
				update_hold(task, b, e);
		}
	}
	return holds;
}

/* The spec must be locked, and its facts gathered after that. */
void
apply_to_live(StepContext *context, TaskFacts *task, const List *actions)
{
	const ErrorData *refusal = actions_refusal(task, actions);
	Cause cause = context->cause;
	FlowId pub_id;

	if (refusal != NULL)
		ThrowErrorData((ErrorData *) refusal);

	pub_id = amend_spec(task, actions);
	cause.pub_id = cause.pub_id ? cause.pub_id : pub_id;
	if (task->live != NULL && !(actions_effects(actions) & DO_EDIT))
		pub_id = task->live->last_pub_id;
	state_save_holds(change_holds(context, task, actions, pub_id), cause.pub_id);
	log_events(&cause, actions_events(task, actions));

	state_catch_up(task->name, &task->state);
	foreach_ptr(const FlowPublication, publication, task->missed_commits)
		state_settle_lifts(publication->draft_id, task->name);
	if (actions_effects(actions) & DO_USE_CONSENT)
		state_use_consent(task->name);
}

/* The same bindings as these, in the model that has been made from theirs. */
static StoredJson
excerpt(const List *bindings, const TaskModel *model)
{
	List *chosen = NIL;

	foreach_ptr(const Binding, binding, bindings)
		chosen = lappend(chosen, list_nth(model->bindings, binding->index));
	return (StoredJson){PointerGetDatum(task_of_bindings(chosen))};
}

/* Edits the task in its draft, or adds an edited copy of it.  The draft must be locked. */
void
apply_to_draft(const Cause *cause, const TaskInput *input, const TaskFacts *task,
			   const List *actions, bool requested)
{
	Revision *revision = revise_task(task, actions);
	const text *spec = revision_finish(revision);
	const List *edited = revision_bindings(revision);
	DraftEdit edit = {.materialization = task->name,
					  .added = input->drafted == NULL,
					  .requested = requested,
					  .digest = digest_of(span_of_text(spec)),
					  .written = excerpt(edited, task->model),
					  .prepared = excerpt(edited, task_read(TASK_MATERIALIZATION, spec))};
	List *lifts = NIL;

	edit.expected = edit.added ? task->live->last_pub_id : input->drafted->expect_pub_id;
	if (actions_effects(actions) & DO_ADVANCE)
		edit.advanced = task->live->last_pub_id;

	if (!edit.added)
		host_set_draft_spec(cause->draft_id, task->name, spec, edit.advanced);
	else if (!host_add_draft_spec(
				 cause->draft_id, task->live, spec,
				 SIGNATURE
				 "added so that the reset of a collection that it reads can be published"))
	{
		log_event(cause, (Event){.name = task->name,
								 .action = "declined",
								 .detail = LEFT_TO_AGENT
								 "Its user has added this name to it meanwhile."});
		return;
	}

	foreach_ptr(const Action, action, actions)
	{
		if (action->effects & DO_LIFT)
			lifts = lappend(lifts, palloc_copy(Lift, .binding = action->binding->binding,
											   .entry = action->entry->entry));
	}
	state_add_edit(cause->draft_id, &edit, lifts);
	log_events(cause, actions_events(task, actions));
}
