/*
 * exclusions.c
 *		Settle: keeps an exclusion in the model while the agent deletes it for want of its
 *		field.
 */
#include "postgres.h"

#include "rules/holds/holds.h"

/* Did the user submit this binding without the entry? */
static bool
user_left_out(Settling *settling, Binding *binding, const Entry *entry)
{
	Binding *submitted = task_follow_binding(settling_submitted(settling), binding);

	return submitted != NULL && binding_entry(submitted, entry->kind, entry->field) == NULL;
}

/* An exclusion that the operator has released is left to the agent, until another reset. */
void
keep_exclusion(Settling *settling, Binding *binding, const Entry *entry, Outlook *collection)
{
	const Hold *last;

	if (collection->live == NULL || !outlook_model(collection)->uses_inference)
		return;
	last = collection->is_reset ? NULL
								: ledger_closed_hold(settling->name, collection->name, entry);
	if (last == NULL || last->state != HOLD_RELEASED)
		open_hold(settling, binding, entry);
}

static bool
is_dropped_exclusion(const Settling *settling, Binding *binding, const Entry *entry)
{
	return entry->kind == ENTRY_EXCLUDE &&
		   binding_entry(binding, entry->kind, entry->field) == NULL &&
		   settling_find(settling, binding, entry) == NULL &&
		   !binding_contradicts(binding, entry);
}

/* Opens a hold for each exclusion that the agent deleted because its field is missing. */
void
keep_dropped_exclusions(Settling *settling, Binding *binding, Binding *intended)
{
	ListCell *cell;

	foreach(cell, binding_entries(intended))
	{
		const Entry *entry = lfirst(cell);
		Outlook *collection;

		if (!is_dropped_exclusion(settling, binding, entry) ||
			user_left_out(settling, binding, entry))
			continue;

		collection = outlook_of(settling->scene->outlooks, binding_collection(binding));
		if (outlook_lacks(collection, entry))
			keep_exclusion(settling, binding, entry, collection);
	}
}

/*
 * The same for a publication that was prepared before a pause and committed during it.  If its
 * model was submitted, only an exclusion whose field is missing can be blamed on the agent.
 */
void
keep_missed_exclusions(Settling *settling, Task *before, Task *committed, bool submitted)
{
	ListCell *cell;
	ListCell *entries;

	foreach(cell, settling->model->bindings)
	{
		Binding *binding = lfirst(cell);
		Binding *was = task_find_binding(before, binding);
		Binding *became = task_find_binding(committed, binding);

		foreach(entries, was && became ? binding_entries(was) : NIL)
		{
			const Entry *entry = lfirst(entries);
			Outlook *collection;

			if (!is_dropped_exclusion(settling, binding, entry) ||
				binding_entry(became, entry->kind, entry->field))
				continue;
			collection = outlook_of(settling->scene->outlooks, binding_collection(binding));
			if (!submitted || outlook_lacks(collection, entry))
				keep_exclusion(settling, binding, entry, collection);
		}
	}
}

/* Splices an exclusion that the agent deleted straight back.  Returns whether it had to. */
bool
settle_exclusion(Settling *settling, Holding *holding, const Entry *in_model, bool present)
{
	const Entry *entry = &holding->hold->entry;

	if (in_model != NULL)
	{
		if (present)
			settling_move(settling, holding, HOLD_RESTORED,
						  psprintf(SAY_EXCLUSION_RESTORED, subject_of(holding)));
		return false;
	}

	if (!holding->just_lifted && user_left_out(settling, holding->binding, entry))
	{
		settling_supersede(settling, holding, "the user removed the exclusion");
		return false;
	}

	if (present)
		stop_wrong_build(settling, holding);
	settling->rebuild |= present;
	revision_put_back(settling->revision, holding->binding, entry,
					  settling_binding_before(settling, holding->binding));
	settling_explain(settling,
					 psprintf(SAY_KEPT_AGAIN, subject_of(holding), holding->collection->name));
	return true;
}
