/*
 * hold.c
 *		What does an entry's hold do next?
 *
 * A hold is only the record of an entry whose field is missing.  It opens and closes by what the
 * live model has, and its clock belongs to the collection's reset.
 */
#include "postgres.h"

#include "reset/decide.h"

/* Should an entry that has no open hold get one? */
static bool
needs_hold(const EntryFacts *entry, const BindingFacts *binding)
{
	bool is_checked = binding->runs || binding->was_built;

	if (entry->field != FIELD_MISSING || entry->is_stale)
		return false;

	/* Flow leaves the entries of a binding that does not run alone, and so does flowrules. */
	if (!is_checked && entry->found == IN_FIELDS)
		return false;
	return may_be_lifted(&entry->entry, &entry->grounds);
}

/* The state of a hold that has fallen due. */
static HoldState
state_by_policy(Policy policy)
{
	if (policy == POLICY_ABORT)
		return HOLD_ABORTED;
	return policy_disables(policy) ? HOLD_DISABLING : HOLD_LAPSED;
}

/* The next state of a requirement's hold, for as long as its field stays away. */
static HoldState
while_requirement_is_missing(const EntryFacts *entry, const BindingFacts *binding)
{
	HoldState state = open_state_of(entry);

	/* A policy is applied once for each reset. */
	if (entry->reset_since_hold)
		return HOLD_HELD;

	switch (state)
	{
		case HOLD_NONE:
		case HOLD_RETURNING:
			return HOLD_HELD;
		case HOLD_HELD:
			if (entry->hold->is_due && binding->will_run)
				return state_by_policy(binding->policy);
			return HOLD_HELD;
		case HOLD_DISABLING:
			/* An edit has overtaken the policy and changed it, so the entry just fails the task. */
			if (binding->will_run && !policy_disables(binding->policy))
				return HOLD_ABORTED;
			return HOLD_DISABLING;
		default:
			return state;
	}
}

/*
 * HOLD_NONE if the entry has no open hold and needs none.  "awaits_build" says that the agent has
 * yet to build the model as it is now.
 */
HoldState
next_hold_state(const EntryFacts *entry, const BindingFacts *binding, bool awaits_build)
{
	HoldState state = open_state_of(entry);

	if (state == HOLD_NONE && !needs_hold(entry, binding))
		return HOLD_NONE;
	if (entry->is_released)
		return HOLD_RELEASED;
	if (binding->is_gone || entry->is_stale)
		return HOLD_SUPERSEDED;

	if (state == HOLD_DISABLING && !binding->will_run)
		return awaits_build ? HOLD_DISABLING : HOLD_DISABLED;

	if (entry->field == FIELD_UNKNOWN)
		return state;
	if (entry->field == FIELD_PRESENT)
		return awaits_build && binding->will_run ? HOLD_RETURNING : HOLD_RESTORED;
	if (entry->entry.kind == ENTRY_REQUIRE)
		return while_requirement_is_missing(entry, binding);
	return HOLD_KEPT;
}
