/*
 * apply.c
 *		Carrying out the actions for a live spec: one edit of its model, then its holds and events.
 */
#include "postgres.h"

#include "db/history.h"
#include "model/revision.h"
#include "reset/apply.h"
#include "reset/messages.h"
#include "reset/step.h"

/* Carries out DO_MOVE. */
static void
move_entry(Revision *revision, const Action *action)
{
	const BindingFacts *b = action->binding;
	const EntryFacts *e = action->entry;
	const Entry *as_exclusion = binding_entry(b->binding, ENTRY_EXCLUDE, e->entry.field);
	bool is_recovered_parent = e->entry.kind == ENTRY_PARENT && e->accident != NO_ACCIDENT;

	/* A parent that has lost its name in "held" reads as an exclusion of the user's. */
	if (is_recovered_parent && as_exclusion != NULL)
		revision_move(revision, b->binding, as_exclusion, NOWHERE);
	revision_move(revision, b->binding, &e->entry, action->place);
}

/* The version of a binding whose order its exclusions are to keep, or NULL. */
static const Binding *
order_of_exclusions(const BindingFacts *b)
{
	/* An exclusion that was lifted from a draft has lost its place in the list there. */
	if (b->given != NULL && span_member(b->given->held, "exclude").start == NULL)
		return b->given;
	return b->origin;
}

/* Carries out an action's edits of its binding. */
static void
revise_binding(Revision *revision, const Action *action)
{
	Binding *binding = action->binding->binding;

	if (action->effects & DO_MOVE)
		move_entry(revision, action);
	if (action->effects & DO_TIDY)
		revision_tidy(revision, binding);
	if (action->effects & DO_SET_PATH)
		revision_set_path(revision, binding, action->binding->live_path);
	if (action->effects & DO_SET_COUNTER)
		revision_set_counter(revision, binding, action->counter);
	if (action->effects & DO_DISABLE_BINDING)
		revision_set_disabled(revision, binding, true);
	if (action->effects & DO_ENABLE_BINDING)
		revision_set_disabled(revision, binding, false);
}

/* The task's model with the actions' edits. */
text *
revise_task(const TaskFacts *task, const List *actions)
{
	Revision *revision = revision_begin(task->model);

	foreach_ptr(const Action, action, actions)
	{
		if (action->binding != NULL)
			revise_binding(revision, action);
		if (action->effects & DO_DISABLE_TASK)
			revision_set_task_disabled(revision, true);
		if (action->effects & DO_ENABLE_TASK)
			revision_set_task_disabled(revision, false);
	}
	foreach_ptr(const BindingFacts, b, task->bindings)
	{
		if (binding_is_in_model(b->binding))
			revision_order_like(revision, b->binding, order_of_exclusions(b));
	}
	return revision_finish(revision);
}

/* The agent's lines in the history that say it removed an exclusion, which is now put back. */
static NameSet *
untrue_lines(const List *actions)
{
	NameSet *lines = name_set_create();

	foreach_ptr(const Action, action, actions)
	{
		if (action->effects & DO_MOVE && action->entry->accident != NO_ACCIDENT)
			(void) name_set_add(lines,
								psprintf(AGENT_REMOVED_EXCLUSION, action->entry->entry.field,
										 binding_collection(action->binding->binding)));
	}
	return lines;
}

/* Either part may be NULL, and the result is if both are. */
static char *
join_lines(const char *first, char *second)
{
	if (first == NULL)
		return second;
	return second ? psprintf("%s\n%s", first, second) : pstrdup(first);
}

/*
 * May the amended spec keep its last_pub_id, so that no open editor goes stale?  Not if a user
 * has published it, or a policy or a removal has changed its meaning.
 */
static bool
means_what_it_meant(const TaskFacts *task, const List *actions, const text *spec)
{
	if (author_is_a_user(task->author) || task->step == STEP_DETACH)
		return false;
	if (task->live_model->spec == NULL)
		return false;
	foreach_ptr(const Action, action, actions)
	{
		if (action->reason == REASON_ABORTED)
			return false;
	}
	return materializations_agree(task->live_model, task_read(TASK_MATERIALIZATION, spec));
}

/*
 * Has the controller build an amended spec.  In a commit the host sees to that: it wakes each
 * spec that it wrote, and a collection wakes its readers.
 */
void
wake_controller(const StepContext *context, const LiveSpec *live)
{
	if (context->step != STEP_COMMIT && !host_wake(live))
		report_locked(psprintf("the controller of %s", live->name));
}

/* Writes the edited model.  Returns the id of the history row that explains it, or zero. */
static FlowId
amend_task(const StepContext *context, const TaskFacts *task, const List *actions)
{
	int effects = actions_effects(actions);
	Amendment amendment = {.live = task->row,
						   .before = task->before,
						   .reason = join_lines(task->notes, actions_history(task, actions)),
						   .untrue = untrue_lines(actions),
						   .rebuild = effects & DO_REBUILD,
						   .rewind = effects & DO_REWIND};
	FlowId pub_id;

	if (task->row == NULL)
		return 0;

	/* A copy that Prepare added only to move its entries must not make an editor stale either. */
	if (effects & DO_EDIT)
		amendment.spec = revise_task(task, actions);
	else if (task->author == AUTHOR_AGENT && amendment.reason != NULL)
		amendment.spec = task->model->spec;
	if (amendment.spec != NULL)
		amendment.keeps_pub_id = means_what_it_meant(task, actions, amendment.spec);

	pub_id = amend(&amendment);
	if (amendment.rebuild)
		wake_controller(context, task->row);
	return pub_id;
}

/* The hold of an entry as it is to be stored, but for its state. */
static Hold
current_hold(const BindingFacts *b, const EntryFacts *e)
{
	Hold hold = *e->hold;

	if (binding_is_in_model(b->binding))
	{
		hold.binding = b->binding;
		hold.entry = e->entry;
		hold.is_dormant = !b->will_run;
	}
	return hold;
}

/* Opens the entry's hold, or stores its new state. */
static void
move_hold(const TaskFacts *task, const Action *action, FlowId pub_id)
{
	EntryFacts *e = action->entry;

	if (!hold_is_open(e->hold))
	{
		e->hold = palloc_copy(Hold, .owner = task->name, .binding = action->binding->binding,
							  .entry = e->entry, .state = action->state,
							  .is_dormant = !action->binding->will_run);
		state_add_hold(e->hold, pub_id);
		return;
	}

	*e->hold = current_hold(action->binding, e);
	e->hold->state = action->state;
	e->hold->policy_stands = action->state == HOLD_DISABLED && !e->reset_since_hold;
	e->hold->rebuilds = 0;
	state_change_hold(e->hold);
}

/* Do two versions of a hold differ in what follows its binding and its entry? */
static bool
holds_differ(const Hold *a, const Hold *b)
{
	if (a->is_dormant != b->is_dormant)
		return true;
	if (!span_same_bytes(a->entry.config, b->entry.config))
		return true;
	if (span_same_bytes(a->binding->resource, b->binding->resource))
		return false;
	return strcmp(binding_address(a->binding), binding_address(b->binding)) != 0;
}

/* A hold that stays in its state still follows its binding's table, and its entry's settings. */
static void
refresh_hold(const BindingFacts *b, const EntryFacts *e, bool is_woken)
{
	Hold hold = current_hold(b, e);

	if (is_woken)
		hold.rebuilds++;
	if (is_woken || holds_differ(&hold, e->hold))
		state_change_hold(&hold);
}

/* Moves the holds, and logs the events.  "pub_id" is that of the amendment, if there was one. */
void
record_actions(const StepContext *context, const TaskFacts *task, const List *actions,
			   FlowId pub_id)
{
	Cause cause = context->cause;
	bool is_woken = false;

	if (cause.pub_id == 0)
		cause.pub_id = pub_id;

	foreach_ptr(const Action, action, actions)
	{
		if (action->observed)
			continue;
		if (action->reason == REASON_WOKEN)
			is_woken = true;
		else if (action->reason == REASON_EXPOSED)
			state_add_exposure(task->name, action->binding->binding,
							   action->entry->entry.field);
		else if (action->reason == REASON_POLICY_ENDED)
		{
			action->entry->hold->policy_stands = false;
			state_change_hold(action->entry->hold);
		}
		else if (action->state != HOLD_NONE)
			move_hold(task, action, cause.pub_id);
	}
	foreach_ptr(const BindingFacts, b, task->bindings)
	{
		foreach_ptr(const EntryFacts, e, b->entries)
		{
			if (hold_is_open(e->hold))
				refresh_hold(b, e, is_woken && open_state_of(e) != HOLD_KEPT);
		}
	}
	log_events(&cause, actions_events(task, actions));
}

/*
 * Carries out the actions, or raises their refusal.  The spec must be locked, and its facts
 * gathered after that.
 */
void
apply_to_live(const StepContext *context, const TaskFacts *task, const List *actions)
{
	ErrorData *refusal = actions_refusal(task, actions);

	if (refusal != NULL)
		ThrowErrorData(refusal);

	record_actions(context, task, actions, amend_task(context, task, actions));
	if (actions_effects(actions) & DO_USE_CONSENT)
		state_end_consent(task->name);
	if (!task->is_partial)
		state_clear_backlog(task->name, &task->backlog);
}
