/*
 * place.c
 *		Where does an entry belong?
 *
 * Every step asks this of every entry, and moves those that are somewhere else.
 */
#include "postgres.h"

#include "reset/decide.h"

/*
 * May an entry be spared the agent's check that its field exists?  This decides only what is
 * allowed, so a wrong answer is a refusal and never a loss.
 */
bool
may_be_lifted(const Entry *entry, const Grounds *grounds)
{
	if (grounds->put_back_by_policy)
		return false;
	if (grounds->is_on_hold)
		return true;
	if (grounds->is_being_reset && grounds->is_live)
		return true;

	/* Exclusions need no reset.  A new one may go with the reset that purges its column. */
	if (entry->kind == ENTRY_EXCLUDE)
	{
		if (grounds->is_live || grounds->is_lost_now)
			return true;
	}

	if (grounds->is_lost_by_reset)
		return grounds->is_live || grounds->opposite_is_live || grounds->is_carried;

	/*
	 * A binding may come from another collection or another deployment, with a requirement that
	 * was held there.  With no reset to check it against, it is taken at its word.  An exclusion
	 * is not: a misspelt one would let its column through.
	 */
	if (entry->kind == ENTRY_REQUIRE && grounds->was_never_reset)
		return grounds->is_carried;
	return false;
}

/* Where a requirement or an exclusion belongs. */
static EntryPlace
entry_belongs(const EntryFacts *entry, bool is_looked_after, bool may_lift)
{
	/*
	 * The agent does not check a binding that does not run.  And flowctl may replace its resource
	 * with a file's name, which would lose "held".
	 */
	if (!is_looked_after)
		return IN_FIELDS;

	if (entry->field == FIELD_UNKNOWN)
		return entry->entry.place;
	if (entry->field == FIELD_PRESENT || !may_lift)
		return IN_FIELDS;
	if (entry->entry.kind == ENTRY_REQUIRE)
		return IN_HELD;

	/* The agent deletes an exclusion that the live binding has, and Settle puts it back. */
	return entry->agent_refuses ? IN_HELD : IN_FIELDS;
}

/*
 * Must this object be excluded, for a missing excluded field inside it?  The agent makes a column
 * of an object that has no known children, and keeps it until a backfill.  So "customer" would
 * carry an excluded "customer/iban" into the table.
 */
bool
parent_is_excluded(const ParentFacts *parent, int recommended_depth)
{
	if (parent->is_let_in)
		return true;
	if (!parent->hides_exclusion || parent->is_required)
		return false;
	if (!parent->may_be_object || parent->has_children)
		return false;

	/* At that depth or below, the object is a column or is not, whatever its children. */
	return parent->depth < recommended_depth;
}

/* release() takes an entry out of the spec, but for one that is in force again. */
bool
is_taken_out(const TaskFacts *task, const EntryFacts *e)
{
	if (e->next_state != HOLD_RELEASED)
		return false;

	/* detach() puts entries back, but a lapsed one would break a task that is healthy. */
	if (task->step == STEP_DETACH)
		return open_state_of(e) == HOLD_LAPSED && e->field != FIELD_PRESENT;
	return e->field != FIELD_PRESENT;
}

/* Where an entry of any kind belongs.  Call it once its hold's next state is known. */
EntryPlace
next_place(const TaskFacts *task, const BindingFacts *b, const EntryFacts *e)
{
	bool is_looked_after = b->will_run && task->step != STEP_DETACH;
	bool policy_acts = e->next_state == HOLD_ABORTED || e->next_state == HOLD_DISABLING;

	if (e->entry.kind == ENTRY_PARENT)
	{
		if (!is_looked_after)
			return NOWHERE;
		if (b->doubt != NULL)
			return e->found;
		return parent_is_excluded(&e->parent, binding_depth(b->binding)) ? IN_FIELDS : NOWHERE;
	}
	if (e->is_stale || is_taken_out(task, e))
		return NOWHERE;
	return entry_belongs(e, is_looked_after,
						 !policy_acts && may_be_lifted(&e->entry, &e->grounds));
}
