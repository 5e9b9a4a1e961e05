/*
 * collection_fields.c
 *		Which fields a collection has.
 *
 * Those of a drafted collection are predicted, and those of any other are read from its built
 * spec.  The answers are kept while there is room.
 */
#include "postgres.h"

#include "model/built.h"
#include "reset/collection.h"

#define MAX_ANSWER_BYTES ((Size) 32 * 1024 * 1024)

/* The model and the inferred schema from which fields are predicted. */
typedef enum Version
{
	AFTER_STEP,	   /* the new model, with the schema that the agent would inline now */
	BEFORE_STEP,   /* the old model, with the schema that it was built with */
	WITHOUT_RESET, /* the new model, with that same schema */
	VERSIONS
} Version;

typedef struct FieldCache
{
	NameMap *built;
	NameMap *built_before;
	Prediction *predictions[VERSIONS];
	const char *doubts[VERSIONS]; /* why there can be no prediction */
} FieldCache;

/* The collection's cache, which is made on first use. */
static FieldCache *
cache_of(Collection *collection)
{
	if (collection->fields == NULL)
		collection->fields =
			MemoryContextAllocZero(collection->owner->context, sizeof(FieldCache));
	return collection->fields;
}

/*
 * The memory context for a new answer.  If it is full, all earlier answers are forgotten, so an
 * answer is good only until the next question.
 */
static MemoryContext
room_for_answer(Collections *collections)
{
	if (MemoryContextMemAllocated(collections->answers, false) <= MAX_ANSWER_BYTES)
		return collections->answers;

	foreach_ptr(Collection, collection, name_map_values(collections->by_name))
	{
		FieldCache *cache = cache_of(collection);

		cache->built = NULL;
		cache->built_before = NULL;
		memset(cache->predictions, 0, sizeof(cache->predictions));
	}
	MemoryContextReset(collections->answers);
	return collections->answers;
}

/* A field of one version of the built spec, which may be NULL. */
static Projection
built_field(Collection *collection, const LiveSpec *version, NameMap **cached,
			const char *field)
{
	if (*cached == NULL && version != NULL)
	{
		MemoryContext outer = scratch_begin();
		const text *spec = stored_json(version->built_spec);
		MemoryContext scratch = MemoryContextSwitchTo(room_for_answer(collection->owner));

		*cached = built_projections(spec);
		MemoryContextSwitchTo(scratch);
		scratch_end(outer);
	}
	return projection_named(*cached, field);
}

typedef struct Request
{
	Collection *collection;
	Version version;
	const List *pointers; /* of which to say whether documents can have them */
	Prediction *prediction;
} Request;

/*
 * The inferred schema of one version.  The old one is the build's, because the model's own copy
 * says that the location of a kept rename is null.
 */
static Span
inferred_schema_of(Collection *collection, Version version)
{
	if (version == AFTER_STEP)
		return collection_next_schema(collection);
	return collection_read(stored_json(collection->before->built_spec))->inferred;
}

/* Answers a Request, for try_subxact(). */
static bool
make_prediction(void *arg)
{
	Request *request = arg;
	Collection *collection = request->collection;
	const CollectionModel *model;
	Inference inference = INFERENCE_AS_HELD;
	Span schema = NO_SPAN;

	if (request->version == BEFORE_STEP)
		model = collection_read(stored_json(collection->before->spec));
	else
		model = collection_model(collection);

	if (model->uses_inference)
	{
		schema = inferred_schema_of(collection, request->version);
		inference = schema.start ? INFERENCE_GIVEN : INFERENCE_PLACEHOLDER;
	}
	request->prediction =
		fields_predict(model->root, inference, schema, request->pointers,
					   &collection->owner->prediction_work, room_for_answer(collection->owner));
	return true;
}

/*
 * NULL if there is no certain answer.  Anyone can write a schema that is malformed, or too large
 * to predict, and that must not affect the other collections of a draft or a commit.
 */
static Prediction *
try_prediction(Request request)
{
	FieldCache *cache = cache_of(request.collection);
	MemoryContext outer;
	const ErrorData *error;

	if (cache->doubts[request.version] != NULL)
		return NULL;

	outer = scratch_begin();
	error = try_subxact(make_prediction, &request);
	if (error != NULL)
		cache->doubts[request.version] =
			MemoryContextStrdup(request.collection->owner->context, describe_error(error));
	scratch_end(outer);
	return request.prediction;
}

/* The cached prediction of one version, or NULL if there can be none. */
static const Prediction *
predict(Collection *collection, Version version)
{
	FieldCache *cache = cache_of(collection);

	if (cache->predictions[version] == NULL)
		cache->predictions[version] =
			try_prediction((Request){.collection = collection, .version = version});
	return cache->predictions[version];
}

/* A field of one version.  Its status is PROJECTION_ABSENT also if there is no prediction. */
static Projection
predicted_field(Collection *collection, Version version, const char *field)
{
	const Prediction *prediction = predict(collection, version);

	return projection_named(prediction ? prediction->fields : NULL, field);
}

/* A field after the step.  Its status is PROJECTION_ABSENT also if that is not known. */
Projection
collection_field(Collection *collection, const char *field)
{
	if (collection->drafted.datum)
		return predicted_field(collection, AFTER_STEP, field);
	return built_field(collection, collection_live(collection), &cache_of(collection)->built,
					   field);
}

/* A field as it was built before the step, if that changes the collection. */
Projection
collection_field_before(Collection *collection, const char *field)
{
	return built_field(collection, collection->before, &cache_of(collection)->built_before,
					   field);
}

/* Why the fields of a collection that exists are not known, or NULL if they are. */
const char *
collection_doubt(Collection *collection)
{
	if (!collection->drafted.datum)
		return collection_live(collection)->built_spec.datum ? NULL : "it has not been built.";

	(void) predict(collection, AFTER_STEP);
	return cache_of(collection)->doubts[AFTER_STEP];
}

/* Is an entry's field there? */
Presence
collection_presence(Collection *collection, const Entry *entry)
{
	if (collection_doubt(collection) != NULL)
		return FIELD_UNKNOWN;
	if (entry_is_satisfied(entry, collection_field(collection, entry->field).status))
		return FIELD_PRESENT;
	return FIELD_MISSING;
}

/* Is it certain that the field would be gone even if the inferred schema had stayed as it was? */
bool
collection_loses_by_edit(Collection *collection, const char *field)
{
	if (collection->before == NULL)
		return false;
	if (!collection->uses_inference)
		return true;
	if (!collection->is_edited || predict(collection, WITHOUT_RESET) == NULL)
		return false;
	return predicted_field(collection, WITHOUT_RESET, field).status != PROJECTION_USABLE &&
		   predicted_field(collection, BEFORE_STEP, field).status == PROJECTION_USABLE;
}

/* Does this step's reset take the field away, or leave it nothing but null? */
bool
collection_loses_by_reset(Collection *collection, const char *field)
{
	ProjectionStatus before;
	ProjectionStatus after;

	if (!collection_forgets_fields(collection))
		return false;
	before = collection_field_before(collection, field).status;
	after = collection_field(collection, field).status;
	if (before == PROJECTION_ABSENT || after == PROJECTION_USABLE || after == before)
		return false;
	return !collection_loses_by_edit(collection, field);
}

/* Does the schema that inference has now have a location of this name? */
bool
collection_will_infer(Collection *collection, const char *field)
{
	return predicted_field(collection, AFTER_STEP, field).is_location;
}

/* Which of these new fields could documents have had under the schema before this commit? */
List *
collection_admitted_before(Collection *collection, const List *fields)
{
	List *pointers = NIL;
	List *admitted = NIL;
	const Prediction *before;

	if (collection->before == NULL ||
		collection_awaits_schema(collection_read(stored_json(collection->before->spec))))
		return NIL;

	foreach_ptr(const char, field, fields)
		pointers = lappend(pointers, pstrdup(collection_field(collection, field).pointer));

	before = try_prediction((Request){collection, BEFORE_STEP, pointers});
	if (before == NULL)
		return NIL;

	for (int i = 0; i < list_length(fields); i++)
	{
		if (name_set_has(before->admitted, list_nth(pointers, i)))
			admitted = lappend(admitted, list_nth(fields, i));
	}
	return admitted;
}
