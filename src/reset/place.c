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
	if (entry->kind == ENTRY_EXCLUDE && (grounds->is_live || grounds->is_taken_now))
		return true;

	if (grounds->is_taken)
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

/* For a requirement or an exclusion. */
EntryPlace
entry_belongs(const EntryFacts *entry, bool runs, bool may_lift)
{
	/* The agent does not check such a binding, and flowctl may replace its resource. */
	if (!runs)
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
 * The agent makes a column of an object that has no known children, and keeps it until a
 * backfill.  So "customer" would carry an excluded "customer/iban" into the table.
 */
bool
parent_is_excluded(const ParentFacts *parent, int recommended_depth)
{
	if (!parent->hides_exclusion || parent->is_required)
		return false;
	if (!parent->may_be_object || parent->has_children)
		return false;

	/* At that depth or below, the object is a column or is not, whatever its children. */
	return parent->depth < recommended_depth;
}
