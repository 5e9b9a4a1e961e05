/*
 * stranded.c
 *		Settle: holds the entries that a reset has left without their field, where Prepare had
 *		no draft to lift them from.
 */
#include "postgres.h"

#include "rules/common/blocker.h"
#include "rules/holds/holds.h"

/* Does the binding's policy refuse this reset?  Raising its counter is how a user consents. */
static bool
aborts(Settling *settling, Binding *binding, const Binding *before, Outlook *collection)
{
	if (binding_policy(settling->model, binding) != POLICY_ABORT)
		return false;
	if (collection->is_reset)
		return binding->backfill <= before->backfill;
	return !settling_built_since_reset(settling, collection);
}

/* The pre-existing entries of a binding that have no open hold, and whose field is missing. */
static List *
stranded_entries(Settling *settling, Binding *binding, Binding *before, Outlook *collection)
{
	List *stranded = NIL;
	ListCell *cell;

	foreach(cell, binding_entries(binding))
	{
		const Entry *entry = lfirst(cell);
		const Holding *holding = settling_find(settling, binding, entry);

		if (holding != NULL ? hold_is_open(holding->hold)
							: binding_entry(before, entry->kind, entry->field) == NULL)
			continue;
		if (outlook_lacks(collection, entry))
			stranded = lappend(stranded, (void *) entry);
	}
	return stranded;
}

/* For a reset that Prepare did not see, or a reader that its user could not edit. */
static void
hold_binding_entries(Settling *settling, Binding *binding, Outlook *collection)
{
	Binding *before = settling_binding_before(settling, binding);
	List *stranded = before ? stranded_entries(settling, binding, before, collection) : NIL;
	bool is_aborted = stranded != NIL && aborts(settling, binding, before, collection);
	bool blocked = false;
	ListCell *cell;

	foreach(cell, stranded)
	{
		const Entry *entry = lfirst(cell);
		Blocker blocker = entry_blocker(collection, entry);

		if (blocker == BLOCKER_NONE && entry->kind == ENTRY_REQUIRE && is_aborted)
			blocker = BLOCKER_ABORT;
		if (blocker != BLOCKER_NONE && settling_mode(settling) != MODE_OFF)
			settling_log(settling,
						 (Event){.action = "blocked",
								 .detail = describe_blocker(blocker, binding, entry),
								 .collection = collection->name,
								 .field = entry->field,
								 .observed = settling_mode(settling) == MODE_OBSERVE});
		blocked |= blocker != BLOCKER_NONE;
	}

	foreach(cell, stranded)
	{
		const Entry *entry = lfirst(cell);

		if (entry->kind == ENTRY_EXCLUDE)
			keep_exclusion(settling, binding, entry, collection);
		else if (!blocked)
			open_hold(settling, binding, entry);
	}
}

/* The running bindings of the collections that were just reset, or just got their schema. */
static List *
relaxed_bindings(Settling *settling)
{
	List *bindings = NIL;
	size_t room = 0;
	ListCell *cell;

	foreach(cell, settling->model ? settling->model->bindings : NIL)
	{
		Binding *binding = lfirst(cell);
		Outlook *collection = outlook_if_relaxed(settling->scene->outlooks, binding);

		if (collection == NULL || !binding_runs(settling->model, binding) ||
			!outlook_involves_inference(collection))
			continue;
		if (!binding_fits_in_holds(binding, &room))
		{
			settling_log(settling,
						 (Event){.action = "declined",
								 .detail = "The task is left to the agent. " TOO_MANY_HOLDS});
			return NIL;
		}
		bindings = lappend(bindings, binding);
	}
	return bindings;
}

void
hold_stranded_entries(Settling *settling)
{
	Outlooks *outlooks = settling->scene->outlooks;
	ListCell *cell;

	foreach(cell, relaxed_bindings(settling))
		hold_binding_entries(settling, lfirst(cell),
							 outlook_if_relaxed(outlooks, lfirst(cell)));
}
