/*
 * collection.c
 *		What a draft or a commit does to a collection: whether it resets it, or gives it its first
 *		real schema.
 *
 * Each fact is fetched on first use, since most publications never ask.  No spec stays in memory.
 */
#include "postgres.h"

#include "reset/collection.h"

/* An empty set of collections, which lives in the memory context that is current here. */
Collections *
collections_create(void)
{
	return palloc_copy(Collections, .context = CurrentMemoryContext,
					   .by_name = name_map_create(),
					   .answers = AllocSetContextCreate(
						   CurrentMemoryContext, "flowrules fields", ALLOCSET_DEFAULT_SIZES));
}

/* NULL if this step has not met the collection. */
Collection *
collection_if_known(const Collections *collections, const char *name)
{
	return name_map_get(collections->by_name, name);
}

/* The collection of this name, which need not exist.  This runs no query. */
Collection *
collection_of(Collections *collections, const char *name)
{
	Collection *collection = collection_if_known(collections, name);
	MemoryContext caller;

	if (collection != NULL)
		return collection;

	caller = MemoryContextSwitchTo(collections->context);
	collection = palloc_copy(Collection, .name = pstrdup(name), .owner = collections);
	name_map_put(collections->by_name, collection->name, collection);
	MemoryContextSwitchTo(caller);
	return collection;
}

/* Reads, in one query, the latest resets of those of these collections that are not known yet. */
void
collections_load_resets(Collections *collections, const List *names)
{
	List *unknown = NIL;
	MemoryContext caller;

	foreach_ptr(const char, name, names)
	{
		if (!collection_of(collections, name)->knows_reset)
			unknown = lappend(unknown, (void *) name);
	}
	if (unknown == NIL)
		return;

	caller = MemoryContextSwitchTo(collections->context);
	foreach_ptr(Reset, reset, state_resets(unknown))
		collection_of(collections, reset->collection)->reset = reset;
	MemoryContextSwitchTo(caller);

	foreach_ptr(const char, name, unknown)
		collection_of(collections, name)->knows_reset = true;
}

/* The collection's latest reset, or NULL. */
const Reset *
collection_reset(Collection *collection)
{
	if (!collection->knows_reset)
		collections_load_resets(collection->owner, list_make1((void *) collection->name));
	return collection->reset;
}

/*
 * Is the collection between a reset and its first real schema?  A location may then be missing
 * only because of the reset.
 */
bool
collection_is_relearning(Collection *collection)
{
	const Reset *reset = collection_reset(collection);

	return collection_forgets_fields(collection) || (reset != NULL && !reset->has_schema);
}

/* NULL if there is no such collection, or only a drafted one. */
LiveSpec *
collection_live(Collection *collection)
{
	if (!collection->knows_live)
	{
		MemoryContext caller = MemoryContextSwitchTo(collection->owner->context);

		collection->live = host_live_spec(collection->name, SPEC_COLLECTION);
		collection->knows_live = true;
		MemoryContextSwitchTo(caller);
	}
	return collection->live;
}

/* Is it live, or drafted? */
bool
collection_exists(Collection *collection)
{
	return collection->drafted.datum || collection_live(collection) != NULL;
}

/* Its model after the step, in the caller's memory.  The collection must exist. */
CollectionModel *
collection_model(const Collection *collection)
{
	return collection_read(
		stored_json(collection->drafted.datum ? collection->drafted : collection->live->spec));
}

/* The row of inferred_schemas, if the agent would inline that rather than the placeholder. */
Span
collection_next_schema(Collection *collection)
{
	Span schema = span_of_text(host_inferred_schema(collection->name));
	const LiveSpec *live = collection_live(collection);
	bool starts_generation =
		live == NULL || (collection->drafted.datum && collection->is_reset);

	if (inferred_schema_applies(schema, collection->name,
								starts_generation ? NULL : live->journals))
		return schema;
	return NO_SPAN;
}

/*
 * Is the collection waiting for its first real schema, and is this one not what the reset left?
 * The agent inlines a schema without a generation id even at a reset.
 */
static bool
ends_wait(const Reset *reset, Span schema)
{
	if (reset == NULL || reset->has_schema)
		return false;
	return strcmp(reset->schema_digest, digest_of(schema)) != 0;
}

/* Do two models have the same readSchema, but for the inferred schema that the agent inlines? */
static bool
same_read_schema(const CollectionModel *a, const CollectionModel *b)
{
	if (a->inferred.start == NULL || b->inferred.start == NULL)
		return span_same_bytes(a->read_schema, b->read_schema);
	return span_same_bytes((Span){a->read_schema.start, a->inferred.start},
						   (Span){b->read_schema.start, b->inferred.start}) &&
		   span_same_bytes((Span){a->inferred.end, a->read_schema.end},
						   (Span){b->inferred.end, b->read_schema.end});
}

/* Do two models agree in their projections, and in their schemas but for the inferred one? */
static bool
same_declared_fields(const CollectionModel *a, const CollectionModel *b)
{
	if (!span_same_bytes(a->projections, b->projections))
		return false;
	return span_same_bytes(a->write_schema, b->write_schema) && same_read_schema(a, b);
}

/* Fills in the facts that matter only if the step may take fields away. */
static void
compare_with_before(Collection *collection, const CollectionModel *after)
{
	const CollectionModel *before = after;

	if (!collection->is_reset && !collection->gets_schema)
		return;
	if (collection->before != NULL)
		before = collection_read(stored_json(collection->before->spec));

	collection->involves_inference = after->uses_inference || before->uses_inference;
	collection->is_rekeyed = !canonical_equal(before->key, after->key);
	collection->uses_inference = after->uses_inference;
	collection->is_edited = collection->is_rekeyed || !same_declared_fields(before, after);
}

/* Takes in a drafted model.  "reset" pretends that it asks for one. */
void
collection_take_draft(Collection *collection, StoredJson spec, bool reset)
{
	MemoryContext outer = scratch_begin();
	const CollectionModel *model = collection_read(stored_json(spec));
	const Reset *latest = collection_reset(collection);
	bool awaits_schema = latest != NULL && !latest->has_schema;

	collection->is_changing = true;
	collection->before = collection_live(collection);
	collection->drafted = spec;
	collection->is_reset = collection->before != NULL && (reset || model->asks_for_reset);

	if (model->uses_inference && (collection->is_reset || awaits_schema))
	{
		Span schema = collection_next_schema(collection);

		collection->gets_placeholder = schema.start == NULL;
		if (!collection->is_reset && !collection->gets_placeholder)
			collection->gets_schema = ends_wait(latest, schema);
	}
	compare_with_before(collection, model);
	scratch_end(outer);
}

/*
 * Takes in what has been committed.  "live" is NULL if the collection has been deleted, and
 * "before" if it is new, or if a sweep has nothing to compare it with.
 */
void
collection_take_commit(Collection *collection, LiveSpec *live, LiveSpec *before)
{
	const Reset *reset = collection_reset(collection);
	const char *known_journals = NULL;
	const CollectionModel *model;
	MemoryContext outer;

	collection->is_changing = true;
	collection->knows_live = true;
	collection->live = live;
	collection->before = before;
	if (live == NULL)
		return;

	if (reset != NULL)
		known_journals = reset->journals;
	else if (before != NULL)
		known_journals = before->journals;
	collection->is_reset = generations_differ(known_journals, live->journals);
	if (!collection->is_reset && (reset == NULL || reset->has_schema))
		return;

	outer = scratch_begin();
	model = collection_model(collection);
	if (!collection->is_reset && reset->pub_id != live->last_pub_id)
		collection->gets_schema =
			!collection_awaits_schema(model) && ends_wait(reset, model->inferred);
	compare_with_before(collection, model);
	scratch_end(outer);
}

/* Its readers are judged by the model that has its renamed columns back. */
void
collection_take_amendment(Collection *collection, const text *spec)
{
	text *copy = MemoryContextAlloc(collection->owner->context, VARSIZE_ANY(spec));

	memcpy(copy, spec, VARSIZE_ANY(spec));
	collection->live->spec.datum = PointerGetDatum(copy);
	compare_with_before(collection, collection_model(collection));
}
