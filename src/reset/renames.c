/*
 * renames.c
 *		Keeping a collection's renamed columns through a reset.
 *
 * The dashboard's Rename writes a projection, and the agent deletes one whose location a reset
 * has taken away.  Put straight back, it is in the build that brings the location back.  The
 * facts are those of a task with one binding, whose entries are the projections.
 */
#include "postgres.h"

#include "db/history.h"
#include "reset/apply.h"
#include "reset/gather.h"
#include "reset/messages.h"
#include "reset/pause.h"
#include "reset/renames.h"
#include "reset/step.h"

/* The projections of one version of the collection, which may be NULL. */
static List *
projections_of(const LiveSpec *version)
{
	return collection_projections(collection_read(version ? stored_json(version->spec) : NULL));
}

static NameMap *
by_name(const List *projections)
{
	NameMap *map = name_map_create();

	foreach_ptr(Entry, entry, projections)
		name_map_put(map, entry->field, entry);
	return map;
}

/*
 * If the source renames its column to the projection's name, the two collide and no inferred
 * schema can be published.  Nothing then commits, so the reset and each sweep look ahead.
 */
static bool
collides(Step step, Collection *collection, const Entry *entry)
{
	const char *own_location = psprintf("/%s", entry->field);
	const char *built = collection_field(collection, entry->field).pointer;

	if (strcmp(projection_pointer(entry), own_location) == 0)
		return false;
	if (built != NULL && strcmp(built, own_location) == 0)
		return true;
	if (step == STEP_COMMIT && !collection->is_reset)
		return false;
	return collection_will_infer(collection, entry->field);
}

/* The projections that are being listed, each name once. */
typedef struct ProjectionList
{
	BindingFacts *binding;
	NameMap *by_field;
} ProjectionList;

/* Lists those of the projections whose names are not listed yet. */
static void
list_projections(ProjectionList *listing, const List *projections, Accident accident)
{
	foreach_ptr(const Entry, entry, projections)
	{
		EntryFacts *e = name_map_get(listing->by_field, entry->field);

		if (e == NULL)
		{
			e = palloc_copy(EntryFacts, .found = accident == NO_ACCIDENT ? IN_FIELDS : NOWHERE,
							.accident = accident);
			name_map_put(listing->by_field, entry->field, e);
			listing->binding->entries = lappend(listing->binding->entries, e);
		}

		/* Of two members with one name in a model, the last counts. */
		if (e->accident == accident)
			e->entry = *entry;
	}
}

/* The projections of one version of the collection that are on hold. */
static List *
kept_projections(const LiveSpec *version, const List *holds)
{
	const NameMap *projections = by_name(projections_of(version));
	List *kept = NIL;

	foreach_ptr(const Hold, hold, holds)
	{
		Entry *entry = name_map_get(projections, hold->entry.field);

		if (entry != NULL)
			kept = lappend(kept, entry);
	}
	return kept;
}

/*
 * Lists the projections of the model that the agent was given: the drafted one, else the previous
 * one.  Returns who stands behind that model.
 */
static Author
list_given(ProjectionList *listing, const StepContext *context, const Write *write,
		   const List *holds)
{
	const DraftSpec *row = NULL;
	const text *drafted;

	if (context->publication != NULL)
		row = host_draft_spec(context->cause.draft_id, write->after->name);
	drafted = draft_spec_model(row);
	if (drafted == NULL)
	{
		list_projections(listing, projections_of(write->before), DROPPED_BY_AGENT);
		return AUTHOR_AGENT;
	}

	list_projections(listing, collection_projections(collection_read(drafted)),
					 DROPPED_BY_AGENT);

	/* A sweep may have put one back while this was being built. */
	if (write_is_outdated(write, row))
		list_projections(listing, kept_projections(write->before, holds),
						 DROPPED_BY_OLDER_BUILD);
	return AUTHOR_USER;
}

/* The projections that the agent deleted during a pause. */
static List *
owed_projections(const Backlog *backlog)
{
	List *owed = NIL;

	foreach_ptr(StoredEntry, stored, backlog->owed)
		owed = lappend(owed, &stored->entry);
	foreach_ptr(const LiveSpec, kept, backlog->kept)
		owed = list_concat(owed, projections_of(kept));
	return owed;
}

/*
 * Fetches the facts of one projection.  "earlier" has those that were published before this step.
 */
static void
fetch_projection(Step step, Collection *collection, EntryFacts *e, const NameMap *earlier)
{
	const Entry *published = name_map_get(earlier, e->entry.field);
	const char *pointer = projection_pointer(&e->entry);

	/* Nothing enters a live spec that the agent has not seen in one. */
	if (e->accident == DROPPED_BY_AGENT && span_has_nul(e->entry.config) && published != NULL)
		e->entry = *published;

	e->is_managed = e->hold != NULL || e->accident == DROPPED_IN_PAUSE;
	e->grounds.is_live = published != NULL;
	e->grounds.is_being_reset = collection_is_relearning(collection);
	e->grounds.is_on_hold = e->is_managed;
	if (!may_be_lifted(&e->entry, &e->grounds))
		return;

	e->collides = collides(step, collection, &e->entry);
	e->field = collection_presence(collection, &e->entry);
	e->has_projection = *pointer != '\0' &&
						collection_field(collection, pointer + 1).status != PROJECTION_ABSENT;
}

/*
 * Gathers the facts of a collection's projections.  The write is NULL unless the agent has
 * written the collection in this transaction.
 */
TaskFacts *
gather_renames(StepContext *context, Collection *collection, const Write *write,
			   const Release *release)
{
	LiveSpec *live = collection_live(collection);
	BindingFacts *b =
		palloc_copy(BindingFacts, .binding = binding_recall(collection->name, "{}"),
					.runs = true, .will_run = true, .is_reset = collection->is_reset);
	TaskFacts *facts = palloc_copy(
		TaskFacts, .name = collection->name, .step = context->step,
		.mode = step_mode(context, collection->name), .bindings = list_make1(b),
		.is_built = write != NULL, .row = write ? write->after : live,
		.before = write ? write->before : NULL, .backlog = state_backlog(collection->name));
	const NameMap *earlier = by_name(projections_of(write ? write->before : live));
	const List *holds = state_holds(collection->name, NIL);
	ProjectionList listing = {b, name_map_create()};

	if (live != NULL)
	{
		facts->awaits_rebuild = live->awaits_rebuild;
		list_projections(&listing, projections_of(live), NO_ACCIDENT);
		if (write != NULL)
			facts->author = list_given(&listing, context, write, holds);
		list_projections(&listing, owed_projections(&facts->backlog), DROPPED_IN_PAUSE);
	}

	foreach_ptr(Hold, hold, holds)
	{
		EntryFacts *e = name_map_get(listing.by_field, hold->entry.field);

		if (e == NULL)
		{
			BindingFacts *orphan = add_orphan(facts, hold->binding, &hold->entry, hold);

			orphan->origin = live ? b->binding : NULL;
			continue;
		}
		e->hold = hold;
		e->is_released = context->step == STEP_DETACH || release_covers(release, hold);
	}

	foreach_ptr(EntryFacts, e, b->entries)
		fetch_projection(context->step, collection, e, earlier);
	if (live != NULL && b->entries != NIL && collection_forgets_fields(collection))
		b->doubt = collection_doubt(collection);
	return facts;
}

/* Adds the actions for one projection and its hold. */
static void
decide_projection(Decision *decision, BindingFacts *b, EntryFacts *e)
{
	HoldState state = open_state_of(e);
	bool is_in_model = e->found == IN_FIELDS;
	bool is_built_in = is_in_model && e->field == FIELD_PRESENT;

	/* Its user may have removed it, or never seen it.  A pause refuses nothing, and owes it. */
	if (e->accident == DROPPED_BY_OLDER_BUILD)
		add_action(decision, REASON_OUTDATED, b, e, DO_REFUSE);

	if (e->is_released && decision->task->step == STEP_DETACH)
		add_action(decision, REASON_DETACHED, b, e, .state = HOLD_RELEASED);
	else if (e->is_released)
		add_action(decision, REASON_RELEASED, b, e, DO_MOVE | DO_REBUILD, NOWHERE,
				   HOLD_RELEASED);
	else if (e->collides)
	{
		int effects = is_in_model ? DO_MOVE | DO_REBUILD : 0;
		HoldState next = state == HOLD_NONE ? HOLD_NONE : HOLD_SUPERSEDED;

		add_action(decision, REASON_RENAME_COLLIDES, b, e, effects, NOWHERE, next);
	}
	else if (is_built_in && state != HOLD_NONE)
		add_action(decision, REASON_RESTORED, b, e, .state = HOLD_RESTORED);
	else if (e->field == FIELD_MISSING)
	{
		/*
		 * With its location back, the projection is missing only from the build.  And a build that
		 * overwrites a sweep's amendment is noticed by the request for a rebuild.
		 */
		bool needs_build = e->has_projection || !decision->task->is_built;
		int effects = !is_in_model && needs_build ? DO_MOVE | DO_REBUILD : DO_MOVE;

		if (state == HOLD_NONE)
			add_action(decision, REASON_RENAME_KEPT, b, e, .state = HOLD_KEPT);
		if (e->accident == DROPPED_BY_AGENT)
			add_action(decision, REASON_AGENT_DROPPED, b, e, effects, IN_FIELDS);
		else if (e->accident != NO_ACCIDENT)
			add_action(decision, REASON_OWED, b, e, effects, IN_FIELDS);

		/* Under a closed schema the agent leaves the projection, but not its location's name. */
		else if (decision->task->is_built)
			add_action(decision, REASON_AGENT_DROPPED, b, e, DO_MOVE, IN_FIELDS);
	}
}

/* The actions for a collection's projections. */
List *
decide_renames(TaskFacts *facts)
{
	Decision decision = {facts, NIL};

	foreach_ptr(BindingFacts, b, facts->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			if (b->is_gone)
				add_action(&decision, b->origin ? REASON_REMOVED : REASON_GONE, b, e,
						   .state = HOLD_SUPERSEDED);
			else if (b->doubt != NULL && e->grounds.is_live)
				add_action(&decision, REASON_UNPREDICTABLE, b, e);
			else
				decide_projection(&decision, b, e);
		}
	}
	return apply_mode(facts, decision.actions);
}

/* The model with the actions' edits. */
static const text *
revise_collection(Collection *collection, const List *actions, NameSet *untrue)
{
	List *removed = NIL;
	List *restored = NIL;
	List *kept = NIL;
	const text *spec;

	foreach_ptr(const Action, action, actions)
	{
		if (!(action->effects & DO_MOVE))
			continue;
		if (action->place == IN_FIELDS)
			kept = lappend(kept, &action->entry->entry);
		if (action->place == IN_FIELDS && action->entry->found != IN_FIELDS)
			restored = lappend(restored, &action->entry->entry);
		else if (action->place != IN_FIELDS && action->entry->found == IN_FIELDS)
			removed = lappend(removed, &action->entry->entry);
	}

	spec = collection_revise(collection_model(collection), removed, restored);
	foreach_ptr(const Entry, entry, kept)
	{
		const char *pointer = projection_pointer(entry);

		(void) name_set_add(untrue, psprintf(AGENT_REMOVED_PROJECTION, entry->field, pointer));
		spec = collection_name_location(spec, pointer);
	}
	return spec;
}

/*
 * May the amended collection keep its earlier last_pub_id?  A reset needs its new id even if the
 * model is as before, or no reader would be built again.
 */
static bool
is_as_before(const Collection *collection, const TaskFacts *facts, const text *spec)
{
	if (facts->before == NULL || facts->author == AUTHOR_USER || collection->is_reset)
		return false;
	return span_same_bytes(span_of_text(stored_json(facts->before->spec)), span_of_text(spec));
}

/*
 * Carries out the actions, or notes them during a pause.  Either way the collection's readers are
 * judged as if it had been amended.
 */
void
apply_renames(const StepContext *context, Collection *collection, const TaskFacts *facts,
			  const List *actions)
{
	int effects = actions_effects(actions);
	NameSet *untrue = name_set_create();
	Amendment amendment = {.live = facts->row,
						   .before = facts->before,
						   .reason = actions_history(facts, actions),
						   .untrue = untrue,
						   .rebuild = effects & DO_REBUILD};

	if (effects & DO_REFUSE && !context->is_paused)
		ThrowErrorData(actions_refusal(facts, actions));
	if (effects & DO_MOVE)
	{
		amendment.spec = revise_collection(collection, actions, untrue);
		amendment.keeps_pub_id = is_as_before(collection, facts, amendment.spec);
	}

	if (context->is_paused)
		note_renames_while_paused(facts, actions);
	else
	{
		record_actions(context, facts, actions, facts->row ? amend(&amendment) : 0);
		state_clear_backlog(facts->name, &facts->backlog);
		if (amendment.rebuild)
			wake_controller(context, facts->row);
	}
	if (amendment.spec != NULL)
		collection_take_amendment(collection, amendment.spec);
}
