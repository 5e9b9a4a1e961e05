/*
 * settle_holds.c
 *		Settle: moves each open hold of a materialization on, by what is now stored.
 */
#include "postgres.h"

#include "rules/settle.h"

static char *
say(const Holding *holding, const char *predicate)
{
	return psprintf("%s %s", describe_entry(holding->hold->binding, &holding->hold->entry),
					predicate);
}

static void
supersede(Settling *settling, Holding *holding, const char *reason)
{
	settling_move(settling, holding, HOLD_SUPERSEDED,
				  say(holding, psprintf("is no longer held: %s.", reason)));
}

/* Did the user submit this binding without the entry? */
bool
settle_user_left_out(Settling *settling, Binding *binding, const Entry *entry)
{
	Binding *submitted = task_follow_binding(settling_submitted(settling), binding);

	return submitted != NULL && binding_entry(submitted, entry->kind, entry->field) == NULL;
}

/*
 * Stops a build from running that saw the field but not its entry.  A rewind would leave a
 * user's own edit unbuilt while telling them that it is published, so that commit is refused
 * instead.
 */
static void
stop_wrong_build(Settling *settling, const Holding *holding)
{
	if (settling->write == NULL || !binding_runs(settling->model, holding->binding))
		return;

	if (settling_submitted(settling) != NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg(
				 "field %s is back in collection %s, and materialization %s was built without its saved \"%s\" entry for it. "
				 "Publish again, from a fresh copy of the materialization. "
				 "If this draft also changes the collection, publish the collection first.",
				 holding->hold->entry.field, holding->collection->name, settling->name,
				 entry_kind_name(holding->hold->entry.kind))));

	settling->rewind = settling->rebuild = true;
	settling_log(
		settling,
		(Event){
			.action = "rewound",
			.detail = say(
				holding,
				"was built without its entry, so the previous build keeps running until the task is built again."),
			.collection = holding->collection->name,
			.field = holding->hold->entry.field});
}

/* Splices an exclusion that the agent deleted straight back.  Returns whether it had to. */
static bool
settle_exclusion(Settling *settling, Holding *holding, const Entry *in_model, bool present)
{
	const Entry *entry = &holding->hold->entry;

	if (in_model != NULL)
	{
		if (present)
			settling_move(
				settling, holding, HOLD_RESTORED,
				say(holding, "is back in the collection, and is excluded as before."));
		return false;
	}

	if (!holding->just_lifted && settle_user_left_out(settling, holding->binding, entry))
	{
		supersede(settling, holding, "the user removed the exclusion");
		return false;
	}

	if (present)
		stop_wrong_build(settling, holding);
	settling->rebuild |= present;
	revision_put_back(settling->revision, holding->binding, entry,
					  settling_binding_before(settling, holding->binding));
	settling_explain(
		settling,
		say(holding,
			psprintf(
				"stays excluded, whether or not collection %s has that field at the moment.",
				holding->collection->name)));
	return true;
}

static bool
is_amended_back(const Hold *hold)
{
	return hold->state == HOLD_RETURNING || hold->state == HOLD_ABORTED;
}

/* For a requirement that is in the model. */
static void
settle_entry_in_model(Settling *settling, Holding *holding, const Entry *in_model, bool present)
{
	const Hold *hold = holding->hold;
	const FlowPublication *disabling = hold->disabling_publication_id
										   ? host_publication(hold->disabling_publication_id)
										   : NULL;
	bool is_built = settling->task->last_build_id != hold->build_id;

	if (disabling != NULL && disabling->committed)
		settling_move(
			settling, holding, HOLD_DISABLED,
			say(holding,
				"is required again, and its binding or task is disabled until a person enables it."));
	else if (!is_amended_back(hold) || !span_same_bytes(in_model->config, hold->entry.config) ||
			 (!present && settling_submitted(settling) != NULL))
		supersede(settling, holding, "the model has its own entry for the field");
	else if (!present && hold->state == HOLD_RETURNING &&
			 binding_runs(settling->model, holding->binding))
		settle_lift(settling, holding);
	else if (is_built && (present || hold->state == HOLD_RETURNING))
		settling_move(settling, holding, HOLD_RESTORED,
					  say(holding, "is required again, and has been built."));
}

/*
 * Did a user take the entry out?  Only if the live model had it when they submitted theirs.  After
 * a pause, any edit since it was amended back counts.
 */
static bool
user_removed_entry(Settling *settling, const Holding *holding)
{
	const Hold *hold = holding->hold;

	if (settling_submitted(settling) != NULL)
		return !holding->just_lifted &&
			   binding_entry(settling_binding_seen(settling, holding->binding), ENTRY_REQUIRE,
							 hold->entry.field) != NULL;
	return settling->write == NULL && is_amended_back(hold) &&
		   host_edited_since(settling->task, hold->changed_at);
}

static void
return_entry(Settling *settling, Holding *holding)
{
	const char *sentence = say(
		holding,
		psprintf(
			"is required again, with its saved settings, because collection %s has that field again.",
			holding->collection->name));

	if (outlook_admitted_before(holding->collection, holding->hold->entry.field))
		sentence = psprintf("%s Earlier rows may lack the column; a backfill would fill it in.",
							sentence);
	stop_wrong_build(settling, holding);
	settling_put_back(settling, holding, HOLD_RETURNING, sentence);
}

/* A build that was under way when the hold lapsed writes the old counter back. */
static void
keep_raised_backfill(Settling *settling, const Holding *holding)
{
	const Binding *before = settling_binding_before(settling, holding->binding);

	if (before == NULL || before->backfill <= holding->binding->backfill ||
		settling->write->before->last_build_id != holding->hold->build_id)
		return;

	revision_set_backfill(settling->revision, holding->binding, before->backfill);
	settling->rebuild = true;
	settling_explain(
		settling, say(holding, "has not come back, so the binding is backfilled without it."));
}

/* For a requirement that is not in the model. */
static void
settle_lifted_entry(Settling *settling, Holding *holding, bool present)
{
	const Hold *hold = holding->hold;

	if (user_removed_entry(settling, holding))
		supersede(settling, holding, "the user removed the entry");
	else if (present)
		return_entry(settling, holding);
	else if (hold->state == HOLD_ABORTED)
		settling_put_back(
			settling, holding, HOLD_ABORTED,
			say(holding, "is required once more: a build that was under way had left it out."));
	else if (hold->state == HOLD_RETURNING)
		settling_move(
			settling, holding, HOLD_HELD,
			say(holding,
				"has left the collection again, and its entry goes back when it returns."));
	else if (hold->state == HOLD_LAPSED && settling->write != NULL)
		keep_raised_backfill(settling, holding);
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

void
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
			supersede(settling, holding, reason);
			continue;
		}

		in_model = binding_entry(holding->binding, entry->kind, entry->field);
		present = outlook_satisfies(holding->collection, entry);
		if (entry->kind == ENTRY_EXCLUDE)
			kept_again += settle_exclusion(settling, holding, in_model, present) &&
						  holding->hold->id != 0;
		else if (in_model != NULL)
			settle_entry_in_model(settling, holding, in_model, present);
		else
			settle_lifted_entry(settling, holding, present);
	}

	/* The agent deletes them at every build, so this would otherwise fill the log. */
	if (kept_again > 0)
		settling_log(
			settling,
			(Event){.action = "kept_again",
					.detail = psprintf(
						"Kept exclusions that a build had deleted are back in the model: %d.",
						kept_again),
					.once = true});
}
