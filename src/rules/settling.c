/*
 * settling.c
 *		One materialization while its holds are being settled.
 */
#include "postgres.h"

#include "rules/amend.h"
#include "rules/attempt.h"
#include "rules/settling.h"

/* An event that waits for its hold's id, and for the amendment's. */
typedef struct PendingEvent
{
	Event event;
	const Hold *hold;
} PendingEvent;

typedef struct SettlingState
{
	NameMap *by_entry; /* the holdings that have a binding, by entry_key() */
	StringInfoData reasons;
	List *events;
	bool lacks_edge; /* an entry went back into a disabled binding */

	/* Read on first use. */
	Task *before;
	bool knows_submitted;
	Task *submitted;
	Task *seen;
	bool knows_mode;
	RuleMode mode;
} SettlingState;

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
		name_map_put(settling->state->by_entry, entry_key(binding, &hold->entry), holding);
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
	settling->state = palloc0(sizeof(SettlingState));
	settling->state->by_entry = name_map_create();
	initStringInfo(&settling->state->reasons);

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
	if (!settling->state->knows_mode)
	{
		settling->state->mode = ledger_mode(RULE_RESETS, settling->name);
		settling->state->knows_mode = true;
	}
	return settling->state->mode;
}

static Task *
read_submitted(const Settling *settling)
{
	const FlowPublication *publication = settling->scene->publication;
	DraftSpec *drafted;
	const text *spec;
	List *edits;

	if (publication == NULL || settling->write == NULL ||
		(drafted = host_draft_spec(publication->draft_id, settling->name)) == NULL ||
		(spec = stored_json(&drafted->spec)) == NULL)
		return NULL;

	/* A copy that Prepare added becomes the user's when they edit it. */
	edits = ledger_edits(publication->draft_id, settling->name);
	if (edits != NIL && ((DraftEdit *) linitial(edits))->added &&
		strcmp(digest_of(spec), ((DraftEdit *) linitial(edits))->digest) == 0)
		return NULL;
	return task_read(TASK_MATERIALIZATION, spec);
}

/* The model that the user put in the draft that is being committed, or NULL. */
Task *
settling_submitted(Settling *settling)
{
	if (!settling->state->knows_submitted)
	{
		settling->state->submitted = read_submitted(settling);
		settling->state->knows_submitted = true;
	}
	return settling->state->submitted;
}

/*
 * Finds a committed binding in an earlier model.  The agent matched it by the path in the draft,
 * which is outdated if the user edited its resource.
 */
static Binding *
find_earlier(Settling *settling, Task *earlier, Binding *binding)
{
	Binding *found = task_find_binding(earlier, binding);

	if (found != NULL)
		return found;
	found = task_follow_binding(settling_submitted(settling), binding);
	return found ? task_find_binding(earlier, found) : NULL;
}

/* What a binding was before this transaction, or NULL if it is new. */
Binding *
settling_binding_before(Settling *settling, Binding *binding)
{
	SettlingState *state = settling->state;

	if (settling->write == NULL)
		return binding;
	if (settling->write->before == NULL)
		return NULL;

	if (state->before == NULL)
		state->before =
			task_read(TASK_MATERIALIZATION, stored_json(&settling->write->before->spec));
	return find_earlier(settling, state->before, binding);
}

/* What a binding was when the user submitted the draft that is being committed, or NULL. */
Binding *
settling_binding_seen(Settling *settling, Binding *binding)
{
	if (settling->state->seen == NULL)
		settling->state->seen = history_model(
			host_history_as_of(settling->task, settling->scene->publication->created_at));
	return find_earlier(settling, settling->state->seen, binding);
}

/*
 * Was the task built from the collection's present generation?  Ids cannot tell, because a build
 * takes its id when it starts.  This alone reads a task's built spec, so ask it last.
 */
bool
settling_built_since_reset(const Settling *settling, const Outlook *collection)
{
	const char *journals = collection->live->journals;

	return journals != NULL &&
		   span_mentions(span_of_text(stored_json(&settling->task->built_spec)), "name",
						 journals);
}

/* The model of a history row.  It has no bindings if there is no row. */
Task *
history_model(HistoryRow *row)
{
	return task_read(TASK_MATERIALIZATION, row ? stored_json(&row->spec) : NULL);
}

/* The entry's holding, which may have been closed just now; or NULL. */
Holding *
settling_find(const Settling *settling, const Binding *binding, const Entry *entry)
{
	if (settling->holdings == NIL)
		return NULL;
	return name_map_get(settling->state->by_entry, entry_key(binding, entry));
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
	return psprintf("Field \"%s\" of binding \"%s\"", entry->field, binding_label(binding));
}

/* Adds a line to what the spec's history will say. */
void
settling_explain(Settling *settling, const char *sentence)
{
	StringInfo reasons = &settling->state->reasons;

	appendStringInfo(reasons, "%s%s", reasons->len > 0 ? "\n" : "", sentence);
}

static void
add_event(Settling *settling, Event event, const Hold *hold)
{
	PendingEvent *pending = palloc(sizeof(PendingEvent));

	*pending = (PendingEvent){event, hold};
	pending->event.name = settling->name;
	settling->state->events = lappend(settling->state->events, pending);
}

void
settling_log(Settling *settling, Event event)
{
	add_event(settling, event, NULL);
}

/* Gives a hold a state, with an event of that name. */
void
settling_move(Settling *settling, Holding *holding, HoldState state, const char *sentence)
{
	Hold *hold = holding->hold;

	hold->state = state;
	hold->build_id = settling->task ? settling->task->last_build_id : 0;
	holding->changed = true;
	add_event(settling,
			  (Event){.action = hold_state_name(state),
					  .detail = sentence,
					  .collection = holding->collection->name,
					  .field = hold->entry.field,
					  .value = span_to_cstring(hold->entry.config)},
			  hold);
}

/* Amends a lifted entry back into its binding. */
void
settling_put_back(Settling *settling, Holding *holding, HoldState state, const char *sentence)
{
	revision_put_back(settling->revision, holding->binding, &holding->hold->entry, NULL);
	settling->rebuild = true;
	settling->state->lacks_edge |= holding->binding->disabled;
	settling_explain(settling, sentence);
	settling_move(settling, holding, state, sentence);
}

/*
 * The agent raises a counter when the built spec has an older generation of the collection.  It
 * will do so again after a rewind, and one reset must cost one backfill.
 */
static void
take_back_backfills(Settling *settling)
{
	ListCell *cell;

	foreach(cell, settling->model->bindings)
	{
		Binding *binding = lfirst(cell);
		const Binding *before = settling_binding_before(settling, binding);

		if (before != NULL && binding->backfill > before->backfill)
			revision_set_backfill(settling->revision, binding, before->backfill);
	}
}

/*
 * In a commit, the host wakes each task that it wrote, and a collection's controller wakes the
 * readers that have an edge.  Where that leaves the task asleep and we cannot wake it, the next
 * sweep does.
 */
static void
wake_controller(const Settling *settling)
{
	if (settling->scene->is_commit)
	{
		if (settling->write == NULL && settling->state->lacks_edge)
			(void) host_wake(settling->task);
	}
	else if (!host_wake(settling->task))
		report_locked(psprintf("the controller of %s", settling->name));
}

static FlowId
amend_task(Settling *settling)
{
	LiveSpec *before = settling->write ? settling->write->before : NULL;
	Amendment amendment = {.live = settling->task,
						   .before = before,
						   .reason = settling->state->reasons.data,
						   .rebuild = settling->rebuild,
						   .rewind = settling->rewind};
	FlowId pub_id;

	if (settling->rewind)
		take_back_backfills(settling);
	if (!revision_is_empty(settling->revision))
	{
		amendment.spec = revision_finish(settling->revision, NULL);
		amendment.is_round_trip =
			before != NULL && settling_submitted(settling) == NULL &&
			revision_changes_nothing(stored_json(&before->spec), amendment.spec);
	}

	pub_id = amend(&amendment);
	if (settling->rebuild)
		wake_controller(settling);
	return pub_id;
}

/* Returns whether there was anything to do. */
bool
settling_finish(Settling *settling)
{
	Cause cause = settling->scene->cause;
	bool any_saved = false;
	ListCell *cell;

	if (settling->state->reasons.len > 0)
	{
		FlowId pub_id = amend_task(settling);

		cause.pub_id = cause.pub_id ? cause.pub_id : pub_id;
	}

	foreach(cell, settling->holdings)
	{
		const Holding *holding = lfirst(cell);

		if (holding->changed)
			ledger_save_hold(settling->name, holding->hold, &cause);
		any_saved |= holding->changed;
	}

	foreach(cell, settling->state->events)
	{
		PendingEvent *pending = lfirst(cell);

		pending->event.hold_id = pending->hold ? pending->hold->id : 0;
		ledger_log(&cause, pending->event);
	}
	return any_saved || settling->state->reasons.len > 0 || settling->state->events != NIL;
}
