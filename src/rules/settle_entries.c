/*
 * settle_entries.c
 *		Settle: opens holds for a materialization's entries, and refuses new ones that name
 *		no field.
 *
 * Fields are judged by the collections' built specs and entries by the committed model.
 */
#include "postgres.h"

#include "rules/blocker.h"
#include "rules/settle.h"

static char *
describe_hold(const Holding *holding)
{
	const char *subject = describe_entry(holding->binding, &holding->hold->entry);

	if (holding->hold->entry.kind == ENTRY_EXCLUDE)
		return psprintf("%s stays excluded, although collection %s does not have it for now. "
						"The exclusion applies again when the field returns.",
						subject, holding->collection->name);
	return psprintf(
		"%s is not required for now, because collection %s was reset and does not have that field at the moment. "
		"The requirement and its settings are saved, and come back by themselves when the field does.",
		subject, holding->collection->name);
}

/* Lifts a requirement out of the stored model. */
void
settle_lift(Settling *settling, Holding *holding)
{
	const char *sentence = describe_hold(holding);

	revision_lift(settling->revision, holding->binding, &holding->hold->entry);
	settling->rebuild = true;
	settling_explain(settling, sentence);
	settling_move(settling, holding, HOLD_HELD, sentence);
}

/* Turns an entry that Prepare lifted from the committed draft into a hold. */
static void
hold_lifted_entry(Settling *settling, const Lift *lift)
{
	const Entry *entry = &lift->entry;
	Binding *binding = task_follow_binding(settling->model, lift->binding);
	HoldState state = entry->kind == ENTRY_REQUIRE ? HOLD_HELD : HOLD_KEPT;
	Holding *holding;
	bool is_new;

	if (binding == NULL || binding_entry(binding, entry->kind, entry->field) != NULL ||
		binding_contradicts(binding, entry))
		return;

	holding = settling_find(settling, binding, entry);
	is_new = holding == NULL;

	/* The agent may have built the draft as it was after the edit was taken back. */
	if (is_new && lift->taken_back && settling->write != NULL &&
		binding_entry(settling_binding_before(settling, binding), entry->kind, entry->field) ==
			NULL)
		return;

	if (is_new)
		holding = settling_open(settling, binding, entry);

	/* The policy is applied once for each reset. */
	if (!is_new && holding->hold->state == HOLD_LAPSED && !holding->collection->is_reset)
		state = HOLD_LAPSED;

	holding->changed |= !span_same_bytes(holding->hold->entry.config, entry->config);
	holding->hold->entry = *entry;
	if (is_new || holding->hold->state != state)
		settling_move(settling, holding, state, describe_hold(holding));
	if (!holding->just_lifted && entry->kind == ENTRY_REQUIRE && settling->write != NULL)
		settling_explain(settling, describe_hold(holding));
	holding->just_lifted = true;
}

/* Logs what mode enforce would do, and says whether to do it. */
static bool
is_enforced(Settling *settling, Binding *binding, const Entry *entry, const char *action,
			const char *sentence)
{
	if (settling_mode(settling) == MODE_OBSERVE)
		settling_log(settling, (Event){.action = action,
									   .detail = sentence,
									   .collection = binding_collection(binding),
									   .field = entry->field,
									   .observed = true});
	return settling_mode(settling) == MODE_ENFORCE;
}

static void
open_hold(Settling *settling, Binding *binding, const Entry *entry, Outlook *collection)
{
	HoldState state = entry->kind == ENTRY_REQUIRE ? HOLD_HELD : HOLD_KEPT;
	Hold hold = {.entry = *entry};
	const char *sentence =
		describe_hold(&(Holding){.hold = &hold, .binding = binding, .collection = collection});

	if (!is_enforced(settling, binding, entry, hold_state_name(state), sentence))
		return;
	if (state == HOLD_HELD)
		settle_lift(settling, settling_open(settling, binding, entry));
	else
		settling_move(settling, settling_open(settling, binding, entry), state, sentence);
}

/* An exclusion that the operator has released is left to the agent, until another reset. */
static void
keep_exclusion(Settling *settling, Binding *binding, const Entry *entry, Outlook *collection)
{
	const Hold *last;

	if (collection->live == NULL || !outlook_model(collection)->uses_inference)
		return;
	last = collection->is_reset ? NULL
								: ledger_closed_hold(settling->name, collection->name, entry);
	if (last == NULL || last->state != HOLD_RELEASED)
		open_hold(settling, binding, entry, collection);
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
static void
keep_dropped_exclusions(Settling *settling, Binding *binding, Binding *intended)
{
	ListCell *cell;

	foreach(cell, binding_entries(intended))
	{
		const Entry *entry = lfirst(cell);
		Outlook *collection;

		if (!is_dropped_exclusion(settling, binding, entry) ||
			settle_user_left_out(settling, binding, entry))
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
settle_missed_exclusions(Settling *settling, Task *before, Task *committed, bool submitted)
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
		if (is_enforced(settling, binding, entry, "refused", message))
			ereport(ERROR, (errcode(ERRCODE_CHECK_VIOLATION), errmsg("%s", message)));
	}
}

/* Looks at the entries that this commit added or took away. */
static void
compare_with_before(Settling *settling)
{
	ListCell *cell;

	foreach(cell, settling->model->bindings)
	{
		Binding *binding = lfirst(cell);
		Binding *before;
		Binding *intended;

		if (binding->disabled)
			continue;
		before = settling_binding_before(settling, binding);
		if (before != NULL && span_same_bytes(before->fields, binding->fields))
			continue;

		/* The agent also matches a binding whose source has changed. */
		intended = before ? before : task_follow_binding(settling_submitted(settling), binding);
		if (intended != NULL)
			keep_dropped_exclusions(settling, binding, intended);
		if (!settling->model->disabled)
			refuse_new_requirements(settling, binding, before);
	}
}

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
hold_stranded_entries(Settling *settling, Binding *binding, Outlook *collection)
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
			open_hold(settling, binding, entry, collection);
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

	foreach(cell, relaxed_bindings(settling))
		hold_stranded_entries(settling, lfirst(cell),
							  outlook_if_relaxed(settling->scene->outlooks, lfirst(cell)));
}
