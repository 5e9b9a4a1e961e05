/*
 * fields.c
 *		Predicting which fields Flow will give a collection, from its model.
 *
 * The fields are the locations that the schema describes, those of the key, the model's own
 * projections, and the few that Flow adds to every collection.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/fields.h"
#include "model/schema/shape.h"

#define MAX_FIELDS 200000
#define MAX_FIELD_BYTES (32 << 20)

#define DOCUMENT_FIELD "flow_document"
#define DOCUMENT_POINTER ""
#define PUBLISHED_AT_FIELD "flow_published_at"
#define PUBLISHED_AT_POINTER "/_meta/uuid/date-time"
#define TRUNCATED_FIELD "_meta/flow_truncated"

/* Where a field comes from.  Of several with one name, the first of these is kept. */
typedef enum Origin
{
	FROM_PROJECTIONS,
	FROM_FLOW,
	FROM_SCHEMA,
	FROM_KEY
} Origin;

typedef struct Field
{
	char *name;
	const char *pointer; /* if set, it decides instead of is_usable, when someone asks */
	Origin origin;
	bool is_usable;
} Field;

struct Prediction
{
	const Shape *shape;
	Field *fields; /* sorted by name */
	int count;
};

/* A prediction in the making. */
typedef struct Survey
{
	Span collection;
	Inference inference;
	Span given;
	MemoryContext destination;
	Prediction *prediction;

	Work *work;
	const Shape *shape;
	List *fields;
	int candidates;
	size_t bytes;
} Survey;

/* A question to a finished prediction. */
typedef struct Probe
{
	const Shape *shape;
	const char *pointer;
	Types types;
} Probe;

static void
count_candidate(Survey *survey, size_t length)
{
	CHECK_FOR_INTERRUPTS();
	survey->bytes += length;
	if (++survey->candidates > MAX_FIELDS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("collection has more than %d fields", MAX_FIELDS)));
	if (survey->bytes > MAX_FIELD_BYTES)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("collection has more than %d bytes of field names and pointers",
							   MAX_FIELD_BYTES)));
}

static void
add_field(Survey *survey, Origin origin, const char *name, const char *pointer, bool is_usable)
{
	Field *field = palloc(sizeof(Field));

	count_candidate(survey, strlen(name));
	*field = (Field){pstrdup(name), pointer, origin, is_usable};
	survey->fields = lappend(survey->fields, field);
}

static void add_locations(Survey *survey, StringInfo pointer, const Shape *shape,
						  bool may_exist);

static void
add_location(Survey *survey, StringInfo pointer, const Child *child, int index, bool may_exist)
{
	const Shape *shape = child->shape ? child->shape : &blank_shape;
	int parent_length = pointer->len;

	pointer_append(pointer, child->name, index);
	if ((child->name && child->name[0] == '\0') ||
		strcmp(pointer->data, "/" DOCUMENT_FIELD) == 0)
		count_candidate(survey, pointer->len);
	else
		add_field(survey, FROM_SCHEMA, pointer->data + 1, NULL,
				  may_exist && (shape->types & ~TYPE_NULL));
	add_locations(survey, pointer, shape, may_exist);

	pointer->len = parent_length;
	pointer->data[parent_length] = '\0';
}

/* Flow lists a shape's children even where its types rule them out. */
static void
add_locations(Survey *survey, StringInfo pointer, const Shape *shape, bool may_exist)
{
	check_stack_depth();
	for (int i = 0; i < shape->object->names.count; i++)
		add_location(survey, pointer, &shape->object->names.items[i], i,
					 may_exist && (shape->types & TYPE_OBJECT));
	for (int i = 0; i < shape->array->tuple.count; i++)
		add_location(survey, pointer, &shape->array->tuple.items[i], i,
					 may_exist && shape_may_have_index(shape, i));
}

static char *
read_pointer(Survey *survey, Span value, const Place *place, bool may_be_root)
{
	char *pointer;

	place_expect(place, SPAN_STRING, span_kind(value));
	survey->bytes += span_length(value);
	pointer = span_string(value);
	if (pointer[0] != '/' && !(may_be_root && pointer[0] == '\0'))
		place_reject(place, "a JSON pointer", psprintf("\"%s\"", pointer));
	return pointer;
}

/* A member of the model, which must be of this kind unless it is left out. */
static Span
read_optional(const Survey *survey, const Place *place, SpanKind kind)
{
	Span value = span_member(survey->collection, place->name);

	if (span_is_set(value))
		place_expect(place, kind, span_kind(value));
	return value;
}

static void
add_key(Survey *survey)
{
	Place key = {NULL, "key", 0};
	Place place = {&key, NULL, 0};

	foreach_item(element, read_optional(survey, &key, SPAN_ARRAY))
	{
		char *pointer = read_pointer(survey, element.value, &place, false);

		add_field(survey, FROM_KEY, pointer + 1, pointer, false);
		place.index++;
	}
}

/* Adds a projection unless Flow would drop it, and returns its pointer. */
static const char *
add_projection(Survey *survey, const Place *place, Span value)
{
	bool is_object = span_kind(value) == SPAN_OBJECT;
	char *pointer = read_pointer(survey, is_object ? span_member(value, "location") : value,
								 is_object ? place_of_member(place, "location") : place, true);
	Types types;

	if (strcmp(pointer, DOCUMENT_POINTER) == 0 || strcmp(pointer, PUBLISHED_AT_POINTER) == 0)
		add_field(survey, FROM_PROJECTIONS, place->name, NULL, true);
	else if (survey->inference == INFERENCE_AS_HELD ||
			 span_is_true(span_member(value, "partition")) ||
			 shape_locate(survey->work, survey->shape, pointer, &types) != LOCATION_UNKNOWN)
		add_field(survey, FROM_PROJECTIONS, place->name, pointer, false);
	else
		count_candidate(survey, strlen(place->name));
	return pointer;
}

/* The model's projections, and those of Flow's that they do not replace. */
static void
add_projections(Survey *survey)
{
	Place projections = {NULL, "projections", 0};
	HTAB *latest = table_by_text();
	List *names = NIL;
	ListCell *cell;
	bool has_document = false;
	bool has_published_at = false;

	/* Of members with one name, the last counts. */
	foreach_item(member, read_optional(survey, &projections, SPAN_OBJECT))
	{
		char *name = span_string(member.key);
		void **value = table_slot(latest, name);

		work_spend_on_text(survey->work, name);
		if (*value == NULL)
		{
			*value = work_alloc(survey->work, sizeof(Span));
			names = lappend(names, name);
		}
		*(Span *) *value = member.value;
	}

	foreach(cell, names)
	{
		Place place = {&projections, lfirst(cell), 0};
		Span *value = *table_slot(latest, place.name);
		const char *pointer = add_projection(survey, &place, *value);

		has_document |= strcmp(pointer, DOCUMENT_POINTER) == 0;
		has_published_at |= strcmp(pointer, PUBLISHED_AT_POINTER) == 0;
	}

	if (!has_document)
		add_field(survey, FROM_FLOW, DOCUMENT_FIELD, NULL, true);
	if (!has_published_at)
		add_field(survey, FROM_FLOW, PUBLISHED_AT_FIELD, NULL, true);
	add_field(survey, FROM_FLOW, TRUNCATED_FIELD, NULL, true);
}

static int
compare_fields(const ListCell *a, const ListCell *b)
{
	const Field *left = lfirst(a);
	const Field *right = lfirst(b);
	int order = strcmp(left->name, right->name);

	CHECK_FOR_INTERRUPTS();
	if (order == 0)
		order = (int) left->origin - (int) right->origin;
	return order != 0 ? order : right->is_usable - left->is_usable;
}

/* Copies out what the caller needs, which is little beside what it took to find. */
static Prediction *
conclude(Survey *survey)
{
	const Shape *shape = shape_compact(survey->work, survey->shape, survey->destination);
	MemoryContext scratch = MemoryContextSwitchTo(survey->destination);
	Prediction *prediction = palloc(sizeof(Prediction));
	const char *previous = NULL;
	ListCell *cell;

	*prediction = (Prediction){shape, palloc(list_length(survey->fields) * sizeof(Field)), 0};
	list_sort(survey->fields, compare_fields);
	foreach(cell, survey->fields)
	{
		Field field = *(Field *) lfirst(cell);

		if (previous && strcmp(previous, field.name) == 0)
			continue;
		previous = field.name = pstrdup(field.name);
		field.pointer = field.pointer ? pstrdup(field.pointer) : NULL;
		prediction->fields[prediction->count++] = field;
	}
	MemoryContextSwitchTo(scratch);
	return prediction;
}

static void
run_survey(Work *work, void *arg)
{
	Survey *survey = arg;
	Bundle bundle;
	StringInfoData pointer;

	place_expect(NULL, SPAN_OBJECT, span_kind(survey->collection));
	bundle = bundle_assemble(survey->collection, survey->inference, survey->given);
	survey->work = work;
	survey->shape = shape_of_bundle(work, &bundle);

	initStringInfo(&pointer);
	add_locations(survey, &pointer, survey->shape, true);
	add_key(survey);
	add_projections(survey);
	survey->prediction = conclude(survey);
}

/* The prediction is made in the current memory context, and refers to none of the spans. */
Prediction *
fields_predict(Span collection, Inference inference, Span given)
{
	Survey survey = {.collection = collection,
					 .inference = inference,
					 .given = given,
					 .destination = CurrentMemoryContext};

	work_run(run_survey, &survey);
	return survey.prediction;
}

List *
fields_names(const Prediction *prediction)
{
	List *names = NIL;

	for (int i = 0; i < prediction->count; i++)
		names = lappend(names, prediction->fields[i].name);
	return names;
}

static int
compare_name_with_field(const void *name, const void *field)
{
	return strcmp(name, ((const Field *) field)->name);
}

FieldStatus
fields_status(const Prediction *prediction, const char *field)
{
	const Field *found = bsearch(field, prediction->fields, prediction->count, sizeof(Field),
								 compare_name_with_field);

	if (found == NULL)
		return FIELD_ABSENT;
	if (found->pointer ? fields_admit(prediction, found->pointer) : found->is_usable)
		return FIELD_USABLE;
	return FIELD_UNUSABLE;
}

static void
run_probe(Work *work, void *arg)
{
	Probe *probe = arg;

	shape_locate(work, probe->shape, probe->pointer, &probe->types);
}

bool
fields_admit(const Prediction *prediction, const char *pointer)
{
	Probe probe = {prediction->shape, pointer, 0};

	work_run(run_probe, &probe);
	return (probe.types & ~TYPE_NULL) != 0;
}
