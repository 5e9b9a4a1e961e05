/*
 * release.c
 *		release(): giving up holds, with their entries.
 */
#include "postgres.h"

#include "reset/apply.h"
#include "reset/catch_up.h"
#include "reset/gather.h"

static int
count_released(const List *actions)
{
	int count = 0;

	foreach_ptr(const Action, action, actions)
	{
		if (action->state == HOLD_RELEASED)
			count++;
	}
	return count;
}

/* Does the call name this hold?  Unlike release_covers(), naming no field includes exclusions. */
static bool
names_hold(const Release *release, const Hold *hold)
{
	Release by_own_field = {release->collection, hold->entry.field};

	return release_covers(release->field ? release : &by_own_field, hold);
}

/* If there is no model to edit, the holds just close.  So no exclusion can be lost by that. */
static List *
close_holds(const char *name, LiveSpec *live, const Release *release)
{
	TaskFacts *task = palloc_copy(TaskFacts, .name = name, .step = STEP_CALL, .row = live,
								  .is_partial = true);
	Decision decision = {task, NIL};

	foreach_ptr(Hold, hold, state_holds(name, NIL))
	{
		BindingFacts *b;

		if (!names_hold(release, hold))
			continue;
		b = add_orphan(task, hold->binding, &hold->entry, hold);
		add_action(&decision, REASON_HOLD_RELEASED, b, linitial(b->entries),
				   .state = HOLD_RELEASED);
	}
	apply_to_live(step_begin(STEP_CALL), task, decision.actions);
	return decision.actions;
}

/* Releases the holds of a collection or a materialization.  Returns the actions. */
static List *
release_holds(const char *name, const Release *release)
{
	LiveSpec *live;

	if (host_live_spec(name, SPEC_COLLECTION) != NULL)
		return catch_up_collection(STEP_CALL, name, release, WAIT);

	if (!host_lock_live_spec(name, SPEC_MATERIALIZATION, WAIT, &live))
		report_concurrent_change(name);
	if (live == NULL && state_holds(name, NIL) == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("materialization or collection \"%s\" does not exist", name)));

	if (live == NULL || stored_materialization(live->spec)->problem != NULL)
		return close_holds(name, live, release);
	return catch_up_task(STEP_CALL, (TaskInput){.name = name, .release = release}, WAIT);
}

static const char *
optional_text(FunctionCallInfo fcinfo, int number)
{
	return PG_ARGISNULL(number) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(number));
}

/* Returns how many holds it has closed. */
ENTRY_POINT(release)
{
	const char *name = required_text(fcinfo, 0, "materialization");
	Release release = {.field = optional_text(fcinfo, 1),
					   .collection = optional_text(fcinfo, 2)};

	PG_RETURN_INT32(count_released(release_holds(name, &release)));
}
