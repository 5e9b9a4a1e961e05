/*
 * decide.c
 *		Puts a task's facts to the three questions, and turns the answers into actions.
 *
 * place.c says where each entry belongs, hold.c what its hold does next, and duties.c what else
 * the step owes.  All decide as if the mode were enforce; apply_mode() then takes back what the
 * task's mode does not allow.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "reset/decide.h"

/* All that the actions do between them. */
int
actions_effects(const List *actions)
{
	int effects = 0;

	foreach_ptr(const Action, action, actions)
		effects |= action->effects;
	return effects;
}

/* An entry that is in no binding any more, and of which only the record is left. */
static bool
is_orphan(const BindingFacts *b)
{
	return !binding_is_in_model(b->binding);
}

/*
 * Holds.
 */

/* Has the agent yet to build the task with the entry as it will be after this step? */
static bool
awaits_build(const TaskFacts *task, const BindingFacts *b, const EntryFacts *e, bool is_rewound)
{
	HoldState state = open_state_of(e);

	if (e->found != IN_FIELDS)
		return true;
	if (task->is_built)
		return is_rewound || b->will_run != b->runs;
	if (state == HOLD_RETURNING || state == HOLD_DISABLING)
		return task->awaits_rebuild;
	return true;
}

/* The reason to give for the next state of the entry's hold. */
static Reason
reason_for_state(const BindingFacts *b, const EntryFacts *e)
{
	switch (e->next_state)
	{
		case HOLD_KEPT:
			return REASON_KEPT;
		case HOLD_HELD:
			return REASON_HELD;
		case HOLD_LAPSED:
			return REASON_LAPSED;
		case HOLD_RETURNING:
			return REASON_RETURNING;
		case HOLD_ABORTED:
			return REASON_ABORTED;
		case HOLD_DISABLING:
			return REASON_DISABLING;
		case HOLD_DISABLED:
			return REASON_DISABLED;
		case HOLD_RESTORED:
			return open_state_of(e) == HOLD_RETURNING ? REASON_RESTORED
													  : REASON_RESTORED_AT_ONCE;
		case HOLD_SUPERSEDED:
			if (is_orphan(b))
				return b->origin != NULL ? REASON_REMOVED : REASON_GONE;
			return b->is_gone ? REASON_GONE : REASON_REMOVED;
		case HOLD_RELEASED:
		case HOLD_NONE:
			break;
	}
	return REASON_RELEASED;
}

/* The effects of a disable policy, which also stop the bindings that it disables. */
static int
disable_by_policy(const TaskFacts *task, BindingFacts *b)
{
	b->will_run = false;
	if (b->policy == POLICY_DISABLE_BINDING)
		return DO_DISABLE_BINDING | DO_REBUILD;

	foreach_ptr(BindingFacts, other, task->bindings)
		other->will_run = false;
	return DO_DISABLE_TASK | DO_REBUILD;
}

/* Adds the actions that take an entry's hold to its next state. */
static void
decide_hold(Decision *decision, BindingFacts *b, EntryFacts *e)
{
	HoldState state = open_state_of(e);
	bool must_disable = e->next_state == HOLD_DISABLING && b->will_run;
	bool had_policy = e->hold != NULL && e->hold->policy_stands;
	Reason reason;
	int effects = 0;

	if (state != HOLD_NONE && !span_same_bytes(e->entry.config, e->hold->entry.config))
		add_action(decision, REASON_NEW_SETTINGS, b, e);
	if (had_policy && !e->grounds.put_back_by_policy)
		add_action(decision, REASON_POLICY_ENDED, b, e);

	/* An entry that was owed to a binding which has gone is quoted, although it has no hold. */
	if (is_orphan(b) && e->hold == NULL)
		add_action(decision, REASON_GONE, b, e);
	if (e->next_state == state && !must_disable)
		return;

	reason = reason_for_state(b, e);
	if (e->next_state == HOLD_RELEASED && !is_taken_out(decision->task, e))
		reason = decision->task->step == STEP_DETACH ? REASON_DETACHED : REASON_HOLD_RELEASED;
	if (must_disable)
		effects = disable_by_policy(decision->task, b);
	else if (e->next_state == HOLD_RETURNING)
		effects = DO_REBUILD;
	add_action(decision, reason, b, e, effects, .state = e->next_state);
}

/*
 * Decides for every hold.  All next states are found first, so that a policy stops no other entry
 * from falling due.
 */
static void
decide_holds(Decision *decision)
{
	const TaskFacts *task = decision->task;
	bool is_rewound = actions_effects(decision->actions) & DO_REWIND;

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			/* detach() opens no hold. */
			if (task->step == STEP_DETACH && !hold_is_open(e->hold))
				continue;
			if (is_liftable_kind(e))
				e->next_state = next_hold_state(e, b, awaits_build(task, b, e, is_rewound));
		}
	}
	foreach_ptr(BindingFacts, b, task->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			if (is_liftable_kind(e))
				decide_hold(decision, b, e);
		}
	}
}

/*
 * Places.
 */

/* The reason to give for moving an entry to this place. */
static Reason
reason_for_move(const TaskFacts *task, const EntryFacts *e, EntryPlace place)
{
	static const Reason by_accident[] = {[DROPPED_BY_AGENT] = REASON_AGENT_DROPPED,
										 [DROPPED_BY_CLIENT] = REASON_CLIENT_DROPPED,
										 [DROPPED_BY_DASHBOARD] = REASON_DASHBOARD_DROPPED,
										 [DROPPED_BY_OLDER_BUILD] = REASON_OWED,
										 [DROPPED_IN_PAUSE] = REASON_OWED,
										 [ADDED_BY_CALLER] = REASON_CALLER_EXCLUDED};

	if (e->entry.kind == ENTRY_PARENT)
	{
		/* The agent has dropped only its name in "held". */
		if (place == IN_FIELDS && e->found == IN_FIELDS)
			return REASON_AGENT_DROPPED;
		return place == NOWHERE ? REASON_PARENT_FREED : REASON_PARENT_EXCLUDED;
	}
	if (e->is_stale && !hold_is_open(e->hold))
		return REASON_STALE_ENTRY;
	if (e->accident != NO_ACCIDENT && place != NOWHERE)
		return by_accident[e->accident];
	if (task->step != STEP_DRAFT && e->next_state != open_state_of(e))
		return REASON_MOVED_WITH_HOLD;
	return place == IN_HELD ? REASON_LIFTED : REASON_PUT_IN_FIELDS;
}

/* Does the move change what the agent would build? */
static bool
move_needs_build(const TaskFacts *task, const BindingFacts *b, const EntryFacts *e,
				 EntryPlace place)
{
	/*
	 * A build that is under way may overwrite an amendment that adds an entry or takes one out.
	 * Settle notices that by the request for a rebuild, which that build's commit finds in the row.
	 */
	if (!task->is_built && (e->is_released || e->accident != NO_ACCIDENT))
		return true;
	if (!b->will_run)
		return e->found == IN_HELD && !task->is_built;

	/* The agent sees only "fields", and there it passes over an exclusion of a missing field. */
	if ((place == IN_FIELDS) == (e->found == IN_FIELDS))
		return false;
	return e->entry.kind == ENTRY_REQUIRE || e->field == FIELD_PRESENT;
}

/* Adds an action for each entry of a binding that is not where it belongs. */
static void
decide_places(Decision *decision, BindingFacts *b)
{
	const TaskFacts *task = decision->task;

	foreach_ptr(EntryFacts, e, b->entries)
	{
		EntryPlace place = next_place(task, b, e);
		bool stays_out = e->found == NOWHERE && place == NOWHERE;
		int effects = DO_MOVE;

		if (place == e->found && e->accident == NO_ACCIDENT)
			continue;

		/* A parent that is owed may no longer need excluding. */
		if (e->entry.kind == ENTRY_PARENT && stays_out)
			continue;

		if (move_needs_build(task, b, e, place))
			effects |= DO_REBUILD;
		add_action(decision, reason_for_move(task, e, place), b, e, effects, .place = place);

		/* A column is exposed only if its build has run.  One that is committing is stopped. */
		if (task->is_built)
			continue;
		if (e->is_selected && place == IN_FIELDS)
			add_action(decision, REASON_EXPOSED, b, e);
	}

	/* In a draft, even an empty "held" stays: it shows that its user has not overlooked it. */
	if (task->step == STEP_DRAFT)
	{
		bool needs_fields = b->runs && b->entries != NIL;

		if (needs_fields && b->doubt != NULL)
			add_action(decision, REASON_UNPREDICTABLE, b, linitial(b->entries));
	}
	else if (b->held_problem != NULL)
		add_action(decision, REASON_MALFORMED_DROPPED, b, NULL, DO_TIDY);
	else if (!held_is_tidy(b->binding))
		add_action(decision, REASON_TIDIED, b, NULL, DO_TIDY);
}

/*
 * Modes.
 */

/* Has flowrules taken on anything in this binding? */
static bool
has_managed_entry(const BindingFacts *b)
{
	if (binding_has_held(b->binding))
		return true;
	foreach_ptr(const EntryFacts, e, b->entries)
	{
		if (e->is_managed)
			return true;
	}
	return false;
}

/* What flowrules has taken on, it sees through in every mode. */
static bool
applies_in_any_mode(const Action *action, bool is_rewound)
{
	if (action->entry != NULL)
		return action->entry->is_managed;
	if (action->reason == REASON_POLICY_TAKEN_BACK)
		return is_rewound;
	if (action->reason == REASON_OVERTAKEN || action->reason == REASON_WOKEN)
		return true;
	if (action->effects & (DO_BLOCK | DO_USE_CONSENT) ||
		action->reason == REASON_ABORT_ACCEPTED)
		return false;
	return action->binding != NULL && has_managed_entry(action->binding);
}

/* Outside mode enforce, marks the other actions as observed, or leaves them out. */
List *
apply_mode(const TaskFacts *task, const List *actions)
{
	List *allowed = NIL;
	bool is_rewound = false;

	foreach_ptr(Action, action, actions)
	{
		if (task->mode != MODE_ENFORCE && !applies_in_any_mode(action, is_rewound))
		{
			action->observed = true;
			action->effects = 0;
		}
		if (action->effects & DO_REWIND)
			is_rewound = true;
		if (!action->observed || task->mode == MODE_OBSERVE)
			allowed = lappend(allowed, action);
	}
	return allowed;
}

/* Each build deletes every kept exclusion, so those get one event between them. */
static List *
add_summary(List *actions)
{
	uint32 dropped = 0;

	foreach_ptr(const Action, action, actions)
	{
		if (action->reason == REASON_AGENT_DROPPED && hold_is_open(action->entry->hold))
			dropped++;
	}
	if (dropped == 0)
		return actions;
	return lappend(actions, palloc_copy(Action, REASON_KEPT_AGAIN, .counter = dropped));
}

/* The actions for a materialization. */
List *
decide_task(TaskFacts *task)
{
	Decision decision = {task, NIL};

	if (task->is_too_large)
	{
		add_action(&decision, REASON_TOO_LARGE);
		return apply_mode(task, decision.actions);
	}
	if (task->outgrows_room)
	{
		add_action(&decision, REASON_NO_ROOM, .effects = DO_REFUSE);
		return decision.actions;
	}

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		b->will_run = b->runs;
		b->next_counter = b->binding->backfill;
		decide_refusals(&decision, b);
	}
	if (task->is_built)
		decide_build(&decision);

	/* A draft may yet be abandoned, so it moves no hold. */
	if (task->step != STEP_DRAFT)
		decide_holds(&decision);

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_orphan(b))
			continue;
		decide_places(&decision, b);
		decide_reset_duties(&decision, b);
		if (task->step != STEP_DRAFT)
			decide_return_duties(&decision, b);
	}
	if (task->step == STEP_SWEEP)
		decide_rebuild(&decision);
	return add_summary(apply_mode(task, decision.actions));
}
