/*
 * duties.c
 *		What does a step owe, beside placing entries and moving holds?
 *
 * A refusal or a rewind, if the agent has built what it should not have; a path, a counter or a
 * consent, so that a reset backfills each table once; and a backfill, if a return needs one.
 */
#include "postgres.h"

#include "reset/decide.h"

#define MAX_REBUILDS 3

/*
 * Refusals.
 */

/* Does a user's entry name a missing field, with nothing to excuse that? */
static bool
is_groundless(const BindingFacts *b, const EntryFacts *e)
{
	if (!b->runs || !is_liftable_kind(e))
		return false;
	if (e->is_stale || e->field != FIELD_MISSING)
		return false;
	return !may_be_lifted(&e->entry, &e->grounds);
}

/* Refuses an entry that Flow would refuse, where the agent would not see it or lets it pass. */
static void
decide_entry_refusal(Decision *decision, BindingFacts *b, EntryFacts *e)
{
	bool is_new = !e->grounds.is_live && !e->has_projection;
	bool is_new_requirement = is_new && e->entry.kind == ENTRY_REQUIRE;
	bool escapes_agent = e->found != IN_FIELDS;
	bool may_escape_later = b->runs && e->field == FIELD_MISSING;
	bool starts_afresh = b->is_reset && b->gets_placeholder;

	/* Its user may have removed it, or never seen it. */
	if (e->accident == DROPPED_BY_OLDER_BUILD && !e->is_confirmed)
	{
		add_action(decision, REASON_OUTDATED, b, e, DO_REFUSE);
		return;
	}

	/* The agent refuses \u0000, but not in a "held" that it replaces. */
	if (entry_has_nul(&e->entry))
	{
		if (escapes_agent || may_escape_later)
			add_action(decision, REASON_NUL, b, e, DO_REFUSE);
		return;
	}
	if (!is_groundless(b, e))
		return;

	if (decision->task->is_built)
	{
		if (escapes_agent || is_new_requirement)
			add_action(decision, REASON_NO_SUCH_FIELD, b, e, DO_REFUSE);
	}
	else if (is_new_requirement && starts_afresh)
		add_action(decision, REASON_NEW_IN_DRAFT, b, e, DO_REFUSE);
}

/* Refuses what is wrong with a binding that a user has submitted, in its draft or at its commit. */
void
decide_refusals(Decision *decision, BindingFacts *b)
{
	if (b->is_unaccounted)
		add_action(decision, REASON_UNACCOUNTED, b, NULL, DO_REFUSE);
	if (!author_is_a_user(decision->task->author))
		return;

	if (b->held_problem != NULL)
		add_action(decision, REASON_MALFORMED, b, NULL, DO_REFUSE);
	foreach_ptr(EntryFacts, e, b->entries)
		decide_entry_refusal(decision, b, e);
}

/*
 * The build that is being committed.
 */

/* Did the agent see the entry's field, and not the entry? */
static bool
was_built_without(const BindingFacts *b, const EntryFacts *e)
{
	if (!b->was_built || e->found == IN_FIELDS)
		return false;
	if (e->entry.kind == ENTRY_PARENT)
		return e->is_selected && parent_is_excluded(&e->parent, binding_depth(b->binding));
	return e->field == FIELD_PRESENT && !e->is_stale;
}

/* Refuses or rewinds a build that saw a field without its entry.  Returns whether it rewinds. */
static bool
stop_wrong_build(Decision *decision)
{
	const TaskFacts *task = decision->task;
	bool is_rewound = false;

	/* A rewind would leave a user's edit unbuilt, and a new task has no build to go back to. */
	bool must_refuse = author_is_a_user(task->author) || task->before == NULL;

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			if (!was_built_without(b, e))
				continue;
			if (must_refuse)
				add_action(decision, REASON_BUILD_REFUSED, b, e, DO_REFUSE);
			else
			{
				add_action(decision, REASON_REWOUND, b, e, DO_REWIND | DO_REBUILD);
				is_rewound = true;
			}
		}
	}
	return is_rewound;
}

/* The policy acts again, if it still has cause, when the agent builds what was rewound. */
static void
take_back_policy(Decision *decision)
{
	const TaskFacts *task = decision->task;

	if (task->model->disabled && !task->live_model->disabled)
		add_action(decision, REASON_POLICY_TAKEN_BACK, .effects = DO_ENABLE_TASK);

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		bool is_accepted = task->has_consent && b->policy == POLICY_ABORT;

		if (!b->was_built || b->given == NULL)
			continue;
		b->will_run = true;
		if (b->binding->disabled)
			add_action(decision, REASON_POLICY_TAKEN_BACK, b, NULL, DO_ENABLE_BINDING);
		if (b->binding->backfill > b->given->backfill && !is_accepted)
		{
			b->next_counter = b->given->backfill;
			add_action(decision, REASON_POLICY_TAKEN_BACK, b, NULL, DO_SET_COUNTER,
					   .counter = b->next_counter);
		}
	}
}

/*
 * The agent checks a row that it writes only against last_build_id, so a build that was under way
 * overwrites an amendment.  It never lowers a counter or enables anything of its own accord.
 */
static void
repeat_amendments(Decision *decision)
{
	const TaskFacts *task = decision->task;
	bool disables_task = task->live_model->disabled && !task->model->disabled;

	if (disables_task)
		add_action(decision, REASON_OVERTAKEN, .effects = DO_DISABLE_TASK | DO_REBUILD);

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		if (disables_task)
			b->will_run = false;
		if (b->given == NULL)
			continue;
		if (b->given->disabled && !b->binding->disabled)
		{
			add_action(decision, REASON_OVERTAKEN, b, NULL, DO_DISABLE_BINDING | DO_REBUILD);
			b->will_run = false;
		}
		if (b->given->backfill > b->binding->backfill)
		{
			b->next_counter = b->given->backfill;
			add_action(decision, REASON_OVERTAKEN, b, NULL, DO_SET_COUNTER | DO_REBUILD,
					   .counter = b->next_counter);
		}
	}
}

/*
 * Judges the build that is being committed.  Sets will_run where a binding's "disable" is taken
 * back or repeated.
 */
void
decide_build(Decision *decision)
{
	const TaskFacts *task = decision->task;

	if (stop_wrong_build(decision))
		take_back_policy(decision);
	if (task->author == AUTHOR_AGENT || (task->author == AUTHOR_UNKNOWN && task->is_outdated))
		repeat_amendments(decision);
}

/*
 * Resets.
 */

/* Flow's counter has 32 bits, and must not wrap. */
static bool
can_be_raised(uint32 counter)
{
	return counter < PG_UINT32_MAX;
}

/* The agent sees a reset only in a binding that has the live path and counter. */
static void
give_path_and_counter(Decision *decision, BindingFacts *b)
{
	if (b->live_path.start != NULL && !canonical_equal(b->binding->path, b->live_path))
		add_action(decision, REASON_GIVEN_PATH, b, NULL, DO_SET_PATH);
	if (b->binding->backfill < b->live_counter)
		add_action(decision, REASON_GIVEN_COUNTER, b, NULL, DO_SET_COUNTER,
				   .counter = b->live_counter);
}

/* What the agent will do under the binding's policy, in the draft's build or in its next. */
static void
foresee_policy(Decision *decision, BindingFacts *b)
{
	const TaskFacts *task = decision->task;
	bool in_draft = task->step == STEP_DRAFT;
	bool is_raised = b->binding->backfill > b->live_counter;
	bool key_overrules = b->is_rekeyed && !task->host_is_newer;
	bool reset_disables = policy_disables(b->policy) && !task->host_is_newer;
	bool is_accepted = task->has_consent && can_be_raised(b->live_counter);

	/* No policy applies to a new table, or to one whose user has asked for a backfill. */
	if (b->live_path.start == NULL)
		return;
	if (is_raised && !key_overrules)
		return;

	if (in_draft && reset_disables)
		add_action(decision, REASON_MAY_DISABLE, b);
	if (b->policy != POLICY_ABORT)
		return;

	if (key_overrules)
		add_action(decision, REASON_NEW_KEY_BLOCKS, b, NULL, DO_BLOCK);
	else if (in_draft && is_accepted)
		add_action(decision, REASON_ABORT_ACCEPTED, b, NULL, DO_SET_COUNTER,
				   .counter = b->live_counter + 1);
	else
		add_action(decision, REASON_ABORT_BLOCKS, b, NULL, DO_BLOCK);
}

/* Names the entries that block a reset, since no lift can help them, and those that need none. */
static void
foresee_entries(Decision *decision, BindingFacts *b)
{
	foreach_ptr(EntryFacts, e, b->entries)
	{
		bool stays_in_fields = e->found == IN_FIELDS && !e->agent_refuses;
		bool stays_excluded = stays_in_fields && e->entry.kind == ENTRY_EXCLUDE;

		if (e->field != FIELD_MISSING || !e->grounds.is_live)
			continue;

		/* Lifting it would give the table another key. */
		if (e->entry.kind == ENTRY_GROUP_BY)
			add_action(decision, REASON_GROUP_BY_BLOCKS, b, e, DO_BLOCK);
		else if (e->removed_by_edit && is_groundless(b, e))
			add_action(decision, REASON_EDIT_BLOCKS, b, e, DO_BLOCK);
		else if (stays_excluded && decision->task->step == STEP_DRAFT)
			add_action(decision, REASON_WILL_KEEP, b, e);
	}
}

/* A consent is used up by the commit of the reset that it has let through. */
static void
use_consent(Decision *decision, BindingFacts *b)
{
	bool needed_consent = b->is_reset && b->policy == POLICY_ABORT;
	bool is_backfilled = b->origin != NULL && b->binding->backfill > b->origin->backfill;

	if (!decision->task->has_consent)
		return;
	if (needed_consent && is_backfilled)
		add_action(decision, REASON_CONSENT_USED, b, NULL, DO_USE_CONSENT);
}

/* What a binding needs because its collection is being reset, or has been. */
void
decide_reset_duties(Decision *decision, BindingFacts *b)
{
	const TaskFacts *task = decision->task;

	/* The binding need not run: the same build may disable the task, for another's policy. */
	if (task->is_built)
	{
		use_consent(decision, b);
		return;
	}

	if (!b->runs)
		return;
	if (task->step == STEP_DRAFT)
		give_path_and_counter(decision, b);
	if (!b->is_reset)
		return;

	foresee_entries(decision, b);
	if (b->nullable_key != NULL)
		add_action(decision, REASON_NULL_KEY_BLOCKS, b, NULL, DO_BLOCK);
	foresee_policy(decision, b);
}

/*
 * Returns.
 */

/*
 * Adds the backfill that a returning requirement needs, if any.  Call it once the holds' next
 * states are known.
 */
void
decide_return_duties(Decision *decision, BindingFacts *b)
{
	const TaskFacts *task = decision->task;
	bool may_raise = can_be_raised(b->next_counter);
	bool keeps_rows = b->next_counter <= b->running_counter;
	bool is_accepted = b->policy == POLICY_ABORT && task->has_consent;
	int backfill = DO_SET_COUNTER | DO_REBUILD;

	foreach_ptr(EntryFacts, e, b->entries)
	{
		bool is_still_returning =
			open_state_of(e) == HOLD_RETURNING && e->next_state == HOLD_RETURNING;
		bool leaves_gap = e->rows_may_lack_field && keeps_rows;
		bool fails_to_return = is_still_returning && task->is_failing;

		if (e->entry.kind != ENTRY_REQUIRE || e->is_released)
			continue;

		/* Requiring a field adds its column, but does not fill it for rows already written. */
		if (leaves_gap)
		{
			if (b->policy == POLICY_BACKFILL && may_raise)
				add_action(decision, REASON_COLUMN_FILLED, b, e, backfill,
						   .counter = b->next_counter + 1);
			else
				add_action(decision, REASON_COLUMN_GAP, b, e);
		}

		/* A backfill keeps the old columns, so a field with another type falls to the policy. */
		if (fails_to_return && is_accepted && may_raise)
			add_action(decision, REASON_RETURN_ACCEPTED, b, e, backfill | DO_USE_CONSENT,
					   .counter = b->next_counter + 1);
	}
}

/*
 * Asks again for a build that a hold waits for.  A controller that is backing off may wait for
 * hours, but tries again at once for a new hash.
 */
void
decide_rebuild(Decision *decision)
{
	if (!decision->task->is_failing || actions_effects(decision->actions) & DO_REBUILD)
		return;

	foreach_ptr(BindingFacts, b, decision->task->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			bool awaits_build =
				e->next_state == HOLD_RETURNING || e->next_state == HOLD_DISABLING;

			if (awaits_build && e->hold->rebuilds < MAX_REBUILDS)
			{
				add_action(decision, REASON_WOKEN, .effects = DO_REBUILD);
				return;
			}
		}
	}
}
