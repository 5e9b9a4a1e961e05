/*
 * projections.c
 *		The facts of a collection's explicit projections, for decide.c.
 *
 * The dashboard's Rename writes a projection, and the agent deletes one whose location a reset
 * has taken away.  Put straight back, it is in the build that brings the location back.
 */
#include "postgres.h"

#include "reset/reset.h"

static CollectionModel *
model_of(const LiveSpec *live)
{
	return collection_read(live ? stored_json(live->spec) : NULL);
}

static NameMap *
projections_by_name(const CollectionModel *model)
{
	NameMap *by_name = name_map_create();

	foreach_ptr(Entry, entry, collection_projections(model))
		name_map_put(by_name, entry->field, entry);
	return by_name;
}

/*
 * If the source renames its column to the projection's name, the two collide and no inferred
 * schema can be published.  Nothing then commits, so the reset and each sweep look ahead.
 */
static bool
collides(const StepContext *context, CollectionState *collection, const Entry *entry)
{
	const char *own_location = psprintf("/%s", entry->field);
	const char *built = collection_field(collection, entry->field).pointer;

	if (strcmp(projection_pointer(entry), own_location) == 0)
		return false;
	return (built != NULL && strcmp(built, own_location) == 0) ||
		   (context->step != STEP_DRAFT &&
			(context->step != STEP_COMMIT || collection->is_reset) &&
			collection_will_infer(collection, entry->field));
}

/* The write is NULL unless the agent has written the collection in this transaction. */
TaskFacts *
gather_projections(StepContext *context, CollectionState *collection, const Write *write)
{
	LiveSpec *live = collection_live(collection);
	const CollectionModel *model = model_of(live);
	const CollectionModel *before = write ? model_of(write->before) : model;
	const text *drafted =
		write && context->publication
			? draft_spec_model(host_draft_spec(context->cause.draft_id, collection->name))
			: NULL;
	NameMap *in_model = projections_by_name(model);
	NameMap *was_there = projections_by_name(before);
	NameMap *submitted = projections_by_name(collection_read(drafted));
	BindingFacts *b = palloc_copy(
		BindingFacts, .binding = binding_recall(collection->name, "{}"),
		.is_gone = live == NULL, .runs = true, .is_reset = collection->is_reset,
		.in_reset = collection_is_relaxed(collection) && collection->involves_inference);

	foreach_ptr(Hold, hold, state_holds(collection->name, NIL))
	{
		const Entry *latest = name_map_get(was_there, hold->entry.field);

		b->entries =
			lappend(b->entries, palloc_copy(EntryFacts, .entry = latest ? *latest : hold->entry,
											.hold = hold, .was_there = latest != NULL));
		name_map_put(was_there, hold->entry.field, NULL);
	}
	foreach_ptr(const Entry, entry, b->in_reset ? collection_projections(before) : NIL)
	{
		const Entry *latest = name_map_get(was_there, entry->field);

		if (latest != NULL)
			b->entries = lappend(b->entries,
								 palloc_copy(EntryFacts, .entry = *latest, .was_there = true));
		name_map_put(was_there, entry->field, NULL);
	}

	foreach_ptr(EntryFacts, e, live ? b->entries : NIL)
	{
		const char *field = e->entry.field;

		if ((e->in_model = name_map_get(in_model, field)) != NULL)
			e->entry = *e->in_model;
		if (drafted != NULL && e->was_there)
			e->author = name_map_get(submitted, field) ? AUTHOR_HAS_IT : AUTHOR_REMOVED_IT;
		e->contradicted = collides(context, collection, &e->entry);
		e->field = e->contradicted ? FIELD_MISSING
								   : collection_presence(collection, &e->entry, &e->doubt);
	}

	return palloc_copy(
		TaskFacts, .name = collection->name, .step = context->step,
		.state.mode =
			context->as_enforced ? MODE_ENFORCE : state_mode(RULE_RESETS, collection->name),
		.bindings = list_make1(b), .built = write != NULL, .submitted = drafted != NULL,
		.live = live, .before = write ? write->before : NULL, .collection = model);
}
