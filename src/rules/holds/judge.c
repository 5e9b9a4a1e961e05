/*
 * judge.c
 *		Settle: the order in which a materialization's entries are judged, and its refusals.
 *
 * Fields are judged by the collections' built specs and entries by the committed model, never
 * by what Prepare predicted.
 */
#include "postgres.h"

#include "rules/holds/holds.h"

/*
 * Stops a build from running that saw the field but not its entry.  A rewind would leave a
 * user's own edit unbuilt while telling them that it is published, so that commit is refused
 * instead.  So is one that creates the task, which has no earlier build to go back to.
 */
void
stop_wrong_build(Settling *settling, const Holding *holding)
{
	if (settling->write == NULL || !binding_runs(settling->model, holding->binding))
		return;

	if (settling->write->before == NULL || settling_submitted(settling) != NULL)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("field %s is back in collection %s, and materialization %s "
							   "was built without its saved \"%s\" entry for it. "
							   "Publish again, from a fresh copy of the materialization. "
							   "If this draft also changes the collection, "
							   "publish the collection first.",
							   holding->hold->entry.field, holding->collection->name,
							   settling->name, entry_kind_name(holding->hold->entry.kind))));

	settling->rewind = settling->rebuild = true;
	settling_report(settling, holding, "rewound", psprintf(SAY_REWOUND, subject_of(holding)));
}

/* Relaxing the check for old entries must not let a typo in, whatever the agent does. */
static void
refuse_new_requirements(Settling *settling, Binding *binding, Binding *before)
{
	ListCell *cell;

	foreach(cell, binding_entries(binding))
	{
		const Entry *entry = lfirst(cell);
		Outlook *collection;
		const char *message;

		if (entry->kind != ENTRY_REQUIRE ||
			binding_entry(before, entry->kind, entry->field) != NULL ||
			settling_find(settling, binding, entry) != NULL)
			continue;

		collection = outlook_of(settling->scene->outlooks, binding_collection(binding));
		if (outlook_status(collection, entry->field) != FIELD_ABSENT ||
			collection->doubt != NULL)
			continue;

		message =
			psprintf("required projection %s does not exist in collection %s, "
					 "and binding \"%s\" of materialization %s did not require it before",
					 entry->field, collection->name, binding_label(binding), settling->name);
		if (enforce_or_observe(settling, binding, entry, "refused", message))
			ereport(ERROR, (errcode(ERRCODE_CHECK_VIOLATION), errmsg("%s", message)));
	}
}

/*
 * Looks at the entries that this commit added or took away.  Disabled bindings count: the agent
 * deletes a binding's exclusions before a policy disables it.
 */
static void
compare_with_before(Settling *settling)
{
	ListCell *cell;

	foreach(cell, settling->model->bindings)
	{
		Binding *binding = lfirst(cell);
		Binding *before;
		Binding *intended;

		before = settling_binding_before(settling, binding);
		if (before != NULL && span_same_bytes(before->fields, binding->fields))
			continue;

		/* The agent also matches a binding whose source has changed. */
		intended = before ? before : task_follow_binding(settling_submitted(settling), binding);
		if (intended != NULL)
			keep_dropped_exclusions(settling, binding, intended);
		if (binding_runs(settling->model, binding))
			refuse_new_requirements(settling, binding, before);
	}
}

/* Has the model the opposite entry for the field, or did it have until Prepare lifted that? */
static bool
is_contradicted(const Settling *settling, const Holding *holding)
{
	Entry opposite = entry_opposite(&holding->hold->entry);
	const Holding *other = settling_find(settling, holding->binding, &opposite);

	return binding_contradicts(holding->binding, &holding->hold->entry) ||
		   (other != NULL && other->just_lifted && hold_is_open(other->hold));
}

/* NULL if the hold still has something to return to. */
static const char *
reason_to_let_go(const Settling *settling, const Holding *holding)
{
	if (settling->task == NULL)
		return "the materialization was deleted";
	if (holding->binding == NULL)
		return "the binding was removed, or reads another collection";
	if (holding->collection->live == NULL)
		return "the collection was deleted";
	if (is_contradicted(settling, holding))
		return holding->hold->entry.kind == ENTRY_REQUIRE ? "the model now excludes the field"
														  : "the model now requires the field";
	return NULL;
}

static void
settle_holds(Settling *settling)
{
	int kept_again = 0;
	ListCell *cell;

	foreach(cell, settling->holdings)
	{
		Holding *holding = lfirst(cell);
		const Entry *entry = &holding->hold->entry;
		const char *reason = reason_to_let_go(settling, holding);
		const Entry *in_model;
		bool present;

		if (reason != NULL)
		{
			settling_supersede(settling, holding, reason);
			continue;
		}

		in_model = binding_entry(holding->binding, entry->kind, entry->field);
		present = outlook_satisfies(holding->collection, entry);
		if (entry->kind == ENTRY_EXCLUDE)
			kept_again += settle_exclusion(settling, holding, in_model, present) &&
						  holding->hold->id != 0;
		else
			settle_requirement(settling, holding, in_model, present);
	}

	/* The agent deletes them at every build, so this would otherwise fill the log. */
	if (kept_again > 0)
	{
		const char *detail = psprintf(
			"Kept exclusions that a build had deleted are back in the model: %d.", kept_again);

		settling_log(settling, (Event){.action = "kept_again", .detail = detail, .once = true});
	}
}

/* Decides what becomes of every entry.  "lifts" are those of the draft that was committed. */
void
settle_task(Settling *settling, const List *lifts)
{
	const ListCell *cell;

	foreach(cell, lifts)
		hold_lifted_entry(settling, lfirst(cell));
	if (settling->model != NULL && settling->write != NULL)
		compare_with_before(settling);
	settle_holds(settling);
	hold_stranded_entries(settling);
}
