/*
 * settling.c
 *		Gathering decisions about the holds of one materialization.
 */
#include "postgres.h"

#include "rules/holds/settling.h"

Scene *
scene_create(void)
{
	Scene *scene = palloc0(sizeof(Scene));

	scene->outlooks = outlooks_create();
	return scene;
}

static Holding *
add_holding(Settling *settling, Hold *hold, Binding *binding)
{
	Holding *holding = palloc0(sizeof(Holding));

	holding->hold = hold;
	holding->binding = binding;
	holding->collection =
		outlook_of(settling->scene->outlooks, binding_collection(hold->binding));
	settling->holdings = lappend(settling->holdings, holding);
	if (binding != NULL)
	{
		/* A later draft may have no path to find the binding by, so follow its resource. */
		holding->changed = !span_same_bytes(hold->binding->resource, binding->resource) ||
						   hold->is_dormant == binding_runs(settling->model, binding);
		hold->binding = binding;
		hold->is_dormant = !binding_runs(settling->model, binding);
		name_map_put(settling->by_entry, entry_key(binding, &hold->entry), holding);
	}
	return holding;
}

/* A user who renames a table cannot see its lifted entries, so the holds follow the binding. */
static Binding *
find_binding_of(Settling *settling, const Hold *hold)
{
	Binding *found = task_find_binding(settling->model, hold->binding);

	if (found != NULL)
		return found;
	found = task_find_binding(settling_submitted(settling), hold->binding);
	return found ? task_follow_binding(settling->model, found) : NULL;
}

/* The task must be locked, and its holds read after that. */
Settling *
settling_begin(Scene *scene, const char *name, LiveSpec *task, const Write *write,
			   const List *holds)
{
	Settling *settling = palloc0(sizeof(Settling));
	const ListCell *cell;

	settling->scene = scene;
	settling->name = name;
	settling->task = task;
	settling->write = write;
	settling->by_entry = name_map_create();
	initStringInfo(&settling->reasons);

	if (task != NULL)
	{
		settling->model = task_read(TASK_MATERIALIZATION, stored_json(&task->spec));
		settling->revision = revision_begin(settling->model);
	}

	foreach(cell, holds)
	{
		Hold *hold = lfirst(cell);

		add_holding(settling, hold, find_binding_of(settling, hold));
	}
	return settling;
}

/* A model that could not be read has no bindings, which must not be taken for their removal. */
void
settling_check(const Settling *settling)
{
	if (settling->model != NULL)
		task_check(settling->model, psprintf("the stored spec of %s", settling->name));
}

RuleMode
settling_mode(Settling *settling)
{
	if (!settling->knows_mode)
	{
		settling->mode = ledger_mode(RULE_RESETS, settling->name);
		settling->knows_mode = true;
	}
	return settling->mode;
}

/* The entry's holding, which may have been closed just now; or NULL. */
Holding *
settling_find(const Settling *settling, const Binding *binding, const Entry *entry)
{
	if (settling->holdings == NIL)
		return NULL;
	return name_map_get(settling->by_entry, entry_key(binding, entry));
}

/* A new hold.  Give it its state with settling_move(). */
Holding *
settling_open(Settling *settling, Binding *binding, const Entry *entry)
{
	Hold *hold = palloc0(sizeof(Hold));
	Holding *holding;

	hold->binding = binding;
	hold->entry = *entry;
	holding = add_holding(settling, hold, binding);
	if (entry->kind == ENTRY_REQUIRE)
		outlook_ensure_clock(holding->collection);
	return holding;
}

/* The subject of a sentence about an entry. */
char *
describe_entry(const Binding *binding, const Entry *entry)
{
	return psprintf(SAY_ENTRY, entry->field, binding_label(binding));
}

char *
subject_of(const Holding *holding)
{
	return describe_entry(holding->hold->binding, &holding->hold->entry);
}

/* Adds a line to what the spec's history will say. */
void
settling_explain(Settling *settling, const char *sentence)
{
	StringInfo reasons = &settling->reasons;

	appendStringInfo(reasons, "%s%s", reasons->len > 0 ? "\n" : "", sentence);
}

static void
add_event(Settling *settling, Event event, const Hold *hold)
{
	PendingEvent *pending = palloc(sizeof(PendingEvent));

	*pending = (PendingEvent){event, hold};
	pending->event.name = settling->name;
	settling->events = lappend(settling->events, pending);
}

void
settling_log(Settling *settling, Event event)
{
	add_event(settling, event, NULL);
}

/* Logs an event about a hold. */
void
settling_report(Settling *settling, const Holding *holding, const char *action,
				const char *sentence)
{
	add_event(settling,
			  (Event){.action = action,
					  .detail = sentence,
					  .collection = holding->collection->name,
					  .field = holding->hold->entry.field,
					  .value = span_to_cstring(holding->hold->entry.config)},
			  holding->hold);
}

/* Gives a hold a state, with an event of that name. */
void
settling_move(Settling *settling, Holding *holding, HoldState state, const char *sentence)
{
	Hold *hold = holding->hold;

	hold->state = state;
	hold->build_id = settling->task ? settling->task->last_build_id : 0;
	holding->changed = true;
	settling_report(settling, holding, hold_state_name(state), sentence);
}

void
settling_supersede(Settling *settling, Holding *holding, const char *reason)
{
	settling_move(settling, holding, HOLD_SUPERSEDED,
				  psprintf(SAY_LET_GO, subject_of(holding), reason));
}

/* Amends a lifted entry back into its binding. */
void
settling_put_back(Settling *settling, Holding *holding, HoldState state, const char *sentence)
{
	revision_put_back(settling->revision, holding->binding, &holding->hold->entry, NULL);
	settling->rebuild = true;
	settling->lacks_edge |= holding->binding->disabled;
	settling_explain(settling, sentence);
	settling_move(settling, holding, state, sentence);
}
