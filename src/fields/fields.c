/*
 * fields.c
 *		Predicting which fields Flow will give a collection, from its model.
 *
 * The fields are the locations that the schema describes, those of the key, the model's own
 * projections, and the few that Flow adds to every collection.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fields/fields.h"
#include "fields/shape.h"

#define MAX_FIELDS 200000
#define MAX_FIELD_BYTES (32 << 20)

#define DOCUMENT_FIELD "flow_document"
#define DOCUMENT_POINTER ""
#define PUBLISHED_AT_FIELD "flow_published_at"
#define PUBLISHED_AT_POINTER "/_meta/uuid/date-time"
#define TRUNCATED_FIELD "_meta/flow_truncated"
#define TRUNCATED_POINTER "/" TRUNCATED_FIELD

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
	char *pointer;
	Origin origin;
	bool is_usable;
	bool is_location; /* the schema has a location of this name, whichever origin was kept */
} Field;

struct Prediction
{
	List *admitted; /* of the caller's pointers, those that can have a value; sorted */
	int count;
	Field fields[FLEXIBLE_ARRAY_MEMBER]; /* sorted by name */
};

/* The fields found so far, some of which may share a name. */
typedef struct Listing
{
	Work *work;
	const Shape *shape;
	List *fields;
	int candidates;
	size_t bytes;
} Listing;

/* The arguments of fields_predict(), and its result. */
typedef struct Request
{
	Span collection;
	Inference inference;
	Span given;
	const List *pointers;
	MemoryContext destination;
	Prediction *prediction;
} Request;

static void
count_candidate(Listing *listing, size_t length)
{
	CHECK_FOR_INTERRUPTS();
	listing->bytes += length;
	if (++listing->candidates > MAX_FIELDS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("collection has more than %d fields", MAX_FIELDS)));
	if (listing->bytes > MAX_FIELD_BYTES)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("collection has more than %d bytes of field names and pointers",
							   MAX_FIELD_BYTES)));
}

static void
add_field(Listing *listing, Origin origin, const char *name, const char *pointer,
		  bool is_usable)
{
	Field *field = palloc(sizeof(Field));

	count_candidate(listing, strlen(name));
	*field = (Field){pstrdup(name), pstrdup(pointer), origin, is_usable, origin == FROM_SCHEMA};
	listing->fields = lappend(listing->fields, field);
}

static void add_locations(Listing *listing, StringInfo pointer, const Shape *shape,
						  bool may_exist);

static void
add_location(Listing *listing, StringInfo pointer, const Child *child, int index,
			 bool may_exist)
{
	const Shape *shape = child->shape ? child->shape : &blank_shape;
	int parent_length = pointer->len;

	pointer_append(pointer, child->name, index);
	if ((child->name && child->name[0] == '\0') ||
		strcmp(pointer->data, "/" DOCUMENT_FIELD) == 0)
		count_candidate(listing, pointer->len);
	else
		add_field(listing, FROM_SCHEMA, pointer->data + 1, pointer->data,
				  may_exist && (shape->types & ~TYPE_NULL));
	add_locations(listing, pointer, shape, may_exist);

	pointer->len = parent_length;
	pointer->data[parent_length] = '\0';
}

/* Flow lists a shape's children even where its types rule them out. */
static void
add_locations(Listing *listing, StringInfo pointer, const Shape *shape, bool may_exist)
{
	check_stack_depth();
	for (int i = 0; i < shape->object->names.count; i++)
		add_location(listing, pointer, &shape->object->names.items[i], i,
					 may_exist && (shape->types & TYPE_OBJECT));
	for (int i = 0; i < shape->array->tuple.count; i++)
		add_location(listing, pointer, &shape->array->tuple.items[i], i,
					 may_exist && shape_may_have_index(shape, i));
}

/* Could a valid document hold a value other than null there? */
static bool
admits(const Listing *listing, const char *pointer)
{
	Types types;

	shape_locate(listing->work, listing->shape, pointer, &types);
	return (types & ~TYPE_NULL) != 0;
}

static char *
read_pointer(Listing *listing, Span value, const Place *place, bool may_be_root)
{
	char *pointer;

	place_expect(place, SPAN_STRING, span_kind(value));
	listing->bytes += span_length(value);
	pointer = span_string(value);
	if (pointer[0] != '/' && !(may_be_root && pointer[0] == '\0'))
		place_reject(place, "a JSON pointer", psprintf("\"%s\"", pointer));
	return pointer;
}

/* A member of the model, which must be of this kind unless it is left out. */
static Span
read_optional(Span collection, const Place *place, SpanKind kind)
{
	Span value = span_member(collection, place->name);

	if (span_is_set(value))
		place_expect(place, kind, span_kind(value));
	return value;
}

static void
add_key(Listing *listing, Span collection)
{
	Place key = {NULL, "key", 0};
	Place place = {&key, NULL, 0};

	foreach_item(element, read_optional(collection, &key, SPAN_ARRAY))
	{
		char *pointer = read_pointer(listing, element.value, &place, false);

		add_field(listing, FROM_KEY, pointer + 1, pointer, admits(listing, pointer));
		place.index++;
	}
}

/* Adds a projection unless Flow would drop it, and returns its pointer. */
static const char *
add_projection(Listing *listing, const Place *place, Span value, Inference inference)
{
	bool is_object = span_kind(value) == SPAN_OBJECT;
	char *pointer = read_pointer(listing, is_object ? span_member(value, "location") : value,
								 is_object ? place_of_member(place, "location") : place, true);
	Types types;

	if (strcmp(pointer, DOCUMENT_POINTER) == 0 || strcmp(pointer, PUBLISHED_AT_POINTER) == 0)
		add_field(listing, FROM_PROJECTIONS, place->name, pointer, true);
	else if (inference == INFERENCE_AS_HELD || span_is_true(span_member(value, "partition")) ||
			 shape_locate(listing->work, listing->shape, pointer, &types) != LOCATION_UNKNOWN)
		add_field(listing, FROM_PROJECTIONS, place->name, pointer, admits(listing, pointer));
	else
		count_candidate(listing, strlen(place->name));
	return pointer;
}

/* The model's projections, and those of Flow's that they do not replace. */
static void
add_projections(Listing *listing, Span collection, Inference inference)
{
	Place projections = {NULL, "projections", 0};
	HTAB *latest = table_by_text();
	List *names = NIL;
	ListCell *cell;
	bool has_document = false;
	bool has_published_at = false;

	/* Of members with one name, the last counts. */
	foreach_item(member, read_optional(collection, &projections, SPAN_OBJECT))
	{
		char *name = span_string(member.key);
		void **value = table_slot(latest, name);

		work_spend_on_text(listing->work, name);
		if (*value == NULL)
		{
			*value = work_alloc(listing->work, sizeof(Span));
			names = lappend(names, name);
		}
		*(Span *) *value = member.value;
	}

	foreach(cell, names)
	{
		Place place = {&projections, lfirst(cell), 0};
		Span *value = *table_slot(latest, place.name);
		const char *pointer = add_projection(listing, &place, *value, inference);

		has_document |= strcmp(pointer, DOCUMENT_POINTER) == 0;
		has_published_at |= strcmp(pointer, PUBLISHED_AT_POINTER) == 0;
	}

	if (!has_document)
		add_field(listing, FROM_FLOW, DOCUMENT_FIELD, DOCUMENT_POINTER, true);
	if (!has_published_at)
		add_field(listing, FROM_FLOW, PUBLISHED_AT_FIELD, PUBLISHED_AT_POINTER, true);
	add_field(listing, FROM_FLOW, TRUNCATED_FIELD, TRUNCATED_POINTER, true);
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

static int
compare_strings(const void *a, const void *b)
{
	return strcmp(lfirst((const ListCell *) a), lfirst((const ListCell *) b));
}

/* Copies one field of each name, and the admitted pointers, into the current memory context. */
static Prediction *
make_prediction(List *fields, const List *admitted)
{
	Prediction *prediction =
		palloc0(offsetof(Prediction, fields) + list_length(fields) * sizeof(Field));
	Field *kept = NULL;
	ListCell *cell;

	list_sort(fields, compare_fields);
	foreach(cell, fields)
	{
		const Field *field = lfirst(cell);

		if (kept == NULL || strcmp(kept->name, field->name) != 0)
		{
			kept = &prediction->fields[prediction->count++];
			*kept = *field;
			kept->name = pstrdup(field->name);
			kept->pointer = pstrdup(field->pointer);
		}
		kept->is_location |= field->is_location;
	}

	foreach(cell, admitted)
		prediction->admitted = lappend(prediction->admitted, pstrdup(lfirst(cell)));
	list_sort(prediction->admitted, (list_sort_comparator) compare_strings);
	return prediction;
}

static void
predict(Work *work, void *arg)
{
	Request *request = arg;
	Listing listing = {.work = work};
	List *admitted = NIL;
	Bundle bundle;
	StringInfoData pointer;
	ListCell *cell;

	place_expect(NULL, SPAN_OBJECT, span_kind(request->collection));
	bundle = bundle_assemble(request->collection, request->inference, request->given);
	listing.shape = shape_of_bundle(work, &bundle);

	initStringInfo(&pointer);
	add_locations(&listing, &pointer, listing.shape, true);
	add_key(&listing, request->collection);
	add_projections(&listing, request->collection, request->inference);
	foreach(cell, request->pointers)
	{
		if (admits(&listing, lfirst(cell)))
			admitted = lappend(admitted, lfirst(cell));
	}

	MemoryContextSwitchTo(request->destination);
	request->prediction = make_prediction(listing.fields, admitted);
}

/* The prediction is made in the current memory context, and refers to none of the arguments. */
Prediction *
fields_predict(Span collection, Inference inference, Span given, const List *pointers)
{
	Request request = {collection, inference, given, pointers, CurrentMemoryContext, NULL};

	work_run(predict, &request);
	return request.prediction;
}

/* The names, as C strings, sorted by bytes. */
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

static const Field *
find_field(const Prediction *prediction, const char *name)
{
	return bsearch(name, prediction->fields, prediction->count, sizeof(Field),
				   compare_name_with_field);
}

FieldStatus
fields_status(const Prediction *prediction, const char *field)
{
	const Field *found = find_field(prediction, field);

	if (found == NULL)
		return FIELD_ABSENT;
	return found->is_usable ? FIELD_USABLE : FIELD_UNUSABLE;
}

/* The JSON pointer that a field projects, or NULL if it is absent. */
const char *
fields_pointer(const Prediction *prediction, const char *field)
{
	const Field *found = find_field(prediction, field);

	return found ? found->pointer : NULL;
}

/*
 * Does the schema itself name this location?  Flow then makes a canonical projection of it,
 * whatever explicit projection has that name.
 */
bool
fields_is_location(const Prediction *prediction, const char *pointer)
{
	const Field *found = pointer[0] == '/' ? find_field(prediction, pointer + 1) : NULL;

	return found != NULL && found->is_location;
}

/*
 * Could a valid document hold a value other than null at this pointer, which must be one of
 * those given to fields_predict()?
 */
bool
fields_admit(const Prediction *prediction, const char *pointer)
{
	const List *admitted = prediction->admitted;
	ListCell key = {.ptr_value = unconstify(char *, pointer)};

	return admitted != NIL && bsearch(&key, list_head(admitted), list_length(admitted),
									  sizeof(ListCell), compare_strings) != NULL;
}
