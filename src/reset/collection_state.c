/*
 * collection_state.c
 *		A collection as its readers will find it, once a draft or a commit has had its way.
 *
 * The fields of a drafted collection are predicted, and those of any other are read from its
 * built spec.  Each is done on first use, since most publications never ask.  The answers are
 * kept while there is room, and no spec stays in memory.
 */
#include "postgres.h"

#include "reset/reset.h"

#define MAX_ANSWER_BYTES ((Size) 32 * 1024 * 1024)

/* The collection with which a prediction is made. */
typedef enum Version
{
	AFTER_DRAFT,
	AS_BEFORE,
	WITHOUT_RESET, /* the new model, with the inferred schema of the old */
	NEXT_INFERRED, /* the stored model, with the schema that its controller will publish */
	VERSIONS
} Version;

typedef struct CollectionCache
{
	CollectionStates *owner;
	bool knows_live;
	LiveSpec *live;
	LiveSpec *before;	/* NULL unless the collection is changing */
	StoredJson drafted; /* NULL unless it is drafted */
	bool uses_inference;
	bool is_edited; /* in a member that fields come from */

	bool knows_reset;
	Reset *reset;
	NameMap *projections;
	Prediction *predictions[VERSIONS];
	const char *doubts[VERSIONS]; /* why there can be no prediction */
} CollectionCache;

struct CollectionStates
{
	MemoryContext context;
	NameMap *by_name;
	List *unsaved; /* resets */

	MemoryContext answers; /* projections and predictions */
	int64 overdraft;
};

/* The states live in the memory context that is current here. */
CollectionStates *
collections_create(void)
{
	return palloc_copy(CollectionStates, .context = CurrentMemoryContext,
					   .by_name = name_map_create(),
					   .answers = AllocSetContextCreate(
						   CurrentMemoryContext, "flowrules fields", ALLOCSET_DEFAULT_SIZES));
}

CollectionState *
collection_if_known(CollectionStates *states, const char *name)
{
	return name_map_get(states->by_name, name);
}

CollectionState *
collection_of(CollectionStates *states, const char *name)
{
	CollectionState *collection = collection_if_known(states, name);
	MemoryContext caller;

	if (collection != NULL)
		return collection;

	caller = MemoryContextSwitchTo(states->context);
	collection = palloc_copy(CollectionState, .name = pstrdup(name),
							 .cache = palloc_copy(CollectionCache, .owner = states));
	name_map_put(states->by_name, collection->name, collection);
	MemoryContextSwitchTo(caller);
	return collection;
}

/* Reads, in one query, the latest resets of those of these collections that are not known yet. */
void
collections_load_resets(CollectionStates *states, const List *names)
{
	List *unknown = NIL;
	MemoryContext caller;

	foreach_ptr(const char, name, names)
	{
		CollectionCache *cache = collection_of(states, name)->cache;

		if (!cache->knows_reset)
			unknown = lappend(unknown, (void *) name);
		cache->knows_reset = true;
	}

	caller = MemoryContextSwitchTo(states->context);
	foreach_ptr(Reset, reset, unknown ? state_resets(unknown) : NIL)
		collection_of(states, reset->collection)->cache->reset = reset;
	MemoryContextSwitchTo(caller);
}

/* The collection's latest reset, or NULL. */
const Reset *
collection_reset(CollectionState *collection)
{
	if (!collection->cache->knows_reset)
		collections_load_resets(collection->cache->owner,
								list_make1((void *) collection->name));
	return collection->cache->reset;
}

/* NULL if there is no such collection. */
LiveSpec *
collection_live(CollectionState *collection)
{
	CollectionCache *cache = collection->cache;

	if (!cache->knows_live)
	{
		MemoryContext caller = MemoryContextSwitchTo(cache->owner->context);

		cache->live = host_live_spec(collection->name, SPEC_COLLECTION);
		cache->knows_live = true;
		MemoryContextSwitchTo(caller);
	}
	return cache->live;
}

/* In the caller's memory. */
static CollectionModel *
read_model(StoredJson spec)
{
	return collection_read(stored_json(spec));
}

static CollectionModel *
model_after(CollectionState *collection)
{
	const CollectionCache *cache = collection->cache;

	return read_model(cache->drafted.datum ? cache->drafted : cache->live->spec);
}

static bool
has_real_schema(const CollectionModel *model)
{
	return !model->uses_inference || !collection_awaits_schema(model);
}

/*
 * Is the collection waiting for its first real schema, and is this one not what the reset left?
 * The agent inlines a schema without a generation id even at a reset.
 */
static bool
ends_wait(const Reset *reset, Span schema)
{
	return reset != NULL && !reset->has_schema &&
		   strcmp(reset->schema_digest, digest_of(schema)) != 0;
}

/* The row of inferred_schemas, if the agent would inline that rather than the placeholder. */
static Span
schema_to_inline(CollectionState *collection, bool is_reset)
{
	Span schema = span_of_text(host_inferred_schema(collection->name));

	return inferred_schema_applies(schema, collection->name,
								   is_reset ? NULL : collection->cache->live->journals)
			   ? schema
			   : NO_SPAN;
}

static void
compare_with_before(CollectionState *collection, const CollectionModel *after)
{
	const LiveSpec *live = collection->cache->before;
	const CollectionModel *before = live ? read_model(live->spec) : after;

	collection->involves_inference = after->uses_inference || before->uses_inference;
	collection->rekeyed = !canonical_equal(before->key, after->key);
	collection->had_projections = span_kind(before->projections) == SPAN_OBJECT;
	collection->cache->uses_inference = after->uses_inference;
	collection->cache->is_edited =
		collection->rekeyed || !span_same_bytes(before->projections, after->projections) ||
		!span_same_bytes(before->write_schema, after->write_schema) ||
		!span_same_bytes(before->read_schema, after->read_schema);
}

/* Takes in a drafted model of a live collection. */
void
collection_take_draft(CollectionState *collection, StoredJson spec, bool reset)
{
	MemoryContext outer = scratch_begin();
	const CollectionModel *model = read_model(spec);
	const Reset *latest = collection_reset(collection);

	collection->cache->before = collection_live(collection);
	collection->cache->drafted = spec;
	collection->is_reset = reset || model->asks_for_reset;

	if (model->uses_inference && (collection->is_reset || (latest && !latest->has_schema)))
	{
		Span schema = schema_to_inline(collection, collection->is_reset);

		collection->gets_placeholder = schema.start == NULL;
		collection->gets_schema =
			!collection->is_reset && schema.start != NULL && ends_wait(latest, schema);
	}
	if (collection_is_relaxed(collection))
		compare_with_before(collection, model);
	scratch_end(outer);
}

/* Replaces the record of the collection's reset, for collections_save_resets() to store. */
static void
change_reset(CollectionState *collection, Reset reset)
{
	CollectionCache *cache = collection->cache;
	MemoryContext caller = MemoryContextSwitchTo(cache->owner->context);

	reset.collection = collection->name;
	reset.schema_digest = pstrdup(reset.schema_digest);
	if (cache->reset == NULL)
		cache->reset = palloc0(sizeof(Reset));
	if (!cache->reset->changed)
		cache->owner->unsaved = lappend(cache->owner->unsaved, cache->reset);
	*cache->reset = reset;
	cache->reset->changed = true;
	MemoryContextSwitchTo(caller);
}

/* A reset's publication is known only if it is happening now. */
static void
record_reset(CollectionState *collection, const CollectionModel *model, bool witnessed)
{
	const LiveSpec *live = collection->cache->live;

	change_reset(collection, (Reset){.journals = live->journals,
									 .pub_id = witnessed ? live->last_pub_id : 0,
									 .schema_digest = digest_of(model->inferred),
									 .has_schema = witnessed ? !model->uses_inference
															 : has_real_schema(model)});
}

/*
 * Takes in what has been committed, and brings the record of the collection's reset up to date.
 * "before" is NULL when catching up, and "live" if the collection has been deleted.
 */
void
collection_take_commit(CollectionState *collection, LiveSpec *live, LiveSpec *before)
{
	const Reset *reset = collection_reset(collection);
	bool witnessed = live && before && generations_differ(before->journals, live->journals);
	const CollectionModel *model;
	MemoryContext outer;

	collection->cache->knows_live = true;
	collection->cache->live = live;
	collection->cache->before = before;
	if (live == NULL)
		return;

	collection->is_reset =
		witnessed || (reset != NULL && generations_differ(reset->journals, live->journals));
	if (!collection->is_reset &&
		(reset == NULL || reset->has_schema || reset->pub_id == live->last_pub_id))
		return;

	outer = scratch_begin();
	model = model_after(collection);
	if (collection->is_reset)
		record_reset(collection, model, witnessed);
	else if (has_real_schema(model) && ends_wait(reset, model->inferred))
	{
		Reset with_schema = *reset;

		with_schema.has_schema = collection->gets_schema = true;
		change_reset(collection, with_schema);
	}
	if (collection_is_relaxed(collection))
		compare_with_before(collection, model);
	scratch_end(outer);
}

/* A hold needs a reset to take its clock from, even if flowrules saw none. */
void
collection_ensure_clock(CollectionState *collection)
{
	if (collection_live(collection) != NULL && collection_reset(collection) == NULL)
		record_reset(collection, model_after(collection), false);
}

/*
 * No field can return while all the collection's writers are disabled, so its clock stops, and
 * starts afresh when one runs.  A capture's disabled binding leaves no trace but that the
 * collection once had a writer.
 */
void
collection_check_writers(CollectionState *collection)
{
	Span derive = span_member(model_after(collection)->root, "derive");
	List *captures = host_writers(collection_live(collection));
	bool any_runs = span_is_set(derive) &&
					!span_is_true(span_member(span_member(derive, "shards"), "disable"));
	const Reset *known = collection_reset(collection);
	Reset reset = *known;

	foreach_ptr(LiveSpec, capture, captures)
		any_runs = any_runs || !task_read(TASK_CAPTURE, stored_json(capture->spec))->disabled;

	reset.had_writers |= span_is_set(derive) || captures != NIL;
	reset.is_idle = reset.had_writers && !any_runs;
	if (reset.is_idle != known->is_idle)
		reset.schema_at = 0;
	if (reset.is_idle != known->is_idle || reset.had_writers != known->had_writers)
		change_reset(collection, reset);
}

bool
collections_have_changed(const CollectionStates *states)
{
	return states->unsaved != NIL;
}

void
collections_save_resets(CollectionStates *states)
{
	List *ids = NIL;

	if (states->unsaved == NIL)
		return;

	foreach_ptr(const Reset, reset, states->unsaved)
		ids = lappend(
			ids, flow_id_to_text(collection_of(states, reset->collection)->cache->live->id));
	foreach_ptr(const char, name, host_captured(ids))
		collection_of(states, name)->cache->reset->had_writers = true;

	state_save_resets(states->unsaved);
	foreach_ptr(Reset, reset, states->unsaved)
		reset->changed = false;
	states->unsaved = NIL;
}

/* Makes room for an answer.  So any other is good only until the next question. */
static MemoryContext
room_for_answer(CollectionStates *states)
{
	if (MemoryContextMemAllocated(states->answers, false) > MAX_ANSWER_BYTES)
	{
		foreach_ptr(CollectionState, other, name_map_values(states->by_name))
		{
			other->cache->projections = NULL;
			memset(other->cache->predictions, 0, sizeof(other->cache->predictions));
		}
		MemoryContextReset(states->answers);
	}
	return states->answers;
}

static const NameMap *
projections_of(CollectionState *collection)
{
	CollectionCache *cache = collection->cache;

	if (cache->projections == NULL)
	{
		MemoryContext outer = scratch_begin();
		const text *spec = stored_json(collection_live(collection)->built_spec);
		MemoryContext scratch = MemoryContextSwitchTo(room_for_answer(cache->owner));

		cache->projections = built_projections(spec);
		MemoryContextSwitchTo(scratch);
		scratch_end(outer);
	}
	return cache->projections;
}

typedef struct PredictionRequest
{
	CollectionState *collection;
	Version version;
} PredictionRequest;

/* The model before the draft or the commit.  Whoever catches up later finds it in the history. */
static CollectionModel *
model_before(CollectionState *collection)
{
	const LiveSpec *live = collection->cache->live;
	const HistoryRow *row;

	if (collection->cache->before != NULL)
		return read_model(collection->cache->before->spec);
	row = host_history_before(live, live->last_pub_id);
	return read_model(row ? row->spec : live->spec);
}

static bool
make_prediction(void *arg)
{
	const PredictionRequest *request = arg;
	CollectionState *collection = request->collection;
	CollectionCache *cache = collection->cache;
	const CollectionModel *model =
		request->version == AS_BEFORE ? model_before(collection) : model_after(collection);
	Inference inference = INFERENCE_AS_HELD;
	List *pointers = NIL;
	Span schema = NO_SPAN;

	if (request->version == AS_BEFORE && !cache->drafted.datum && has_real_schema(model))
	{
		foreach_ptr(const Projection, projection, name_map_values(projections_of(collection)))
			pointers = lappend(pointers, pstrdup(projection->pointer));
	}
	if (model->uses_inference)
	{
		schema =
			request->version == AS_BEFORE || request->version == WITHOUT_RESET
				? model_before(collection)->inferred
				: schema_to_inline(collection, cache->drafted.datum && collection->is_reset);
		inference = schema.start ? INFERENCE_GIVEN : INFERENCE_PLACEHOLDER;
	}

	cache->predictions[request->version] =
		fields_predict(model->root, inference, schema, pointers, &cache->owner->overdraft,
					   room_for_answer(cache->owner));
	return true;
}

/*
 * NULL if there is no certain answer.  Anyone can write a schema that is malformed, or too large
 * to predict, and that must not affect the other collections of a draft or a commit.
 */
static const Prediction *
predict(CollectionState *collection, Version version)
{
	CollectionCache *cache = collection->cache;

	if (cache->predictions[version] == NULL && cache->doubts[version] == NULL)
	{
		MemoryContext outer = scratch_begin();
		const ErrorData *error =
			try_subxact(make_prediction, &(PredictionRequest){collection, version});

		if (error != NULL)
			cache->doubts[version] =
				MemoryContextStrdup(cache->owner->context, describe_error(error));
		scratch_end(outer);
	}
	return cache->predictions[version];
}

/* Its status is FIELD_ABSENT also if there is no prediction. */
static Projection
predicted(CollectionState *collection, Version version, const char *field)
{
	const Prediction *prediction = predict(collection, version);

	return projection_named(prediction ? prediction->fields : NULL, field);
}

/* A field of a live collection.  Its status is FIELD_ABSENT also if that is not known. */
Projection
collection_field(CollectionState *collection, const char *field)
{
	if (collection->cache->drafted.datum)
		return predicted(collection, AFTER_DRAFT, field);
	return projection_named(projections_of(collection), field);
}

/* Is an entry's field there?  Sets *doubt if that is unknown. */
Presence
collection_presence(CollectionState *collection, const Entry *entry, const char **doubt)
{
	Projection projection = collection_field(collection, entry->field);

	if (collection->cache->drafted.datum)
		*doubt = collection->cache->doubts[AFTER_DRAFT];
	else
		*doubt = collection->cache->live->built_spec.datum ? NULL : "it has not been built.";

	if (*doubt != NULL)
		return FIELD_UNKNOWN;
	return entry_is_satisfied(entry, projection.status) ? FIELD_PRESENT : FIELD_MISSING;
}

/* Does the live collection have the field, whatever a draft will do? */
bool
collection_has_now(CollectionState *collection, const char *field)
{
	return name_map_get(projections_of(collection), field) != NULL;
}

/* Could documents with a held field that is back have reached readers before it was? */
bool
collection_admitted_before(CollectionState *collection, const char *field)
{
	const char *pointer;
	const Prediction *before;

	if (collection->cache->drafted.datum || collection->is_reset)
		return false;
	pointer = pstrdup(collection_field(collection, field).pointer);
	return (before = predict(collection, AS_BEFORE)) != NULL &&
		   projection_named(before->fields, field).status != FIELD_USABLE &&
		   name_map_get(before->admitted, pointer) != NULL;
}

/* Is it certain that the field would be gone even if the inferred schema had stayed as it was? */
bool
collection_loses_by_edit(CollectionState *collection, const char *field)
{
	if (collection->cache->before == NULL)
		return false;
	if (!collection->cache->uses_inference)
		return true;
	return collection->cache->is_edited && predict(collection, WITHOUT_RESET) != NULL &&
		   predicted(collection, WITHOUT_RESET, field).status != FIELD_USABLE &&
		   predicted(collection, AS_BEFORE, field).status == FIELD_USABLE;
}

/* Does the schema that inference has now have a location of this name? */
bool
collection_will_infer(CollectionState *collection, const char *field)
{
	return predicted(collection, NEXT_INFERRED, field).is_location;
}
