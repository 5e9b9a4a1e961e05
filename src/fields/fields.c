/*
 * fields.c
 *		Predicting which fields Flow will give a collection, from its model.
 *
 * The fields are the locations that the schema describes, those of the key, the model's own
 * projections, and the few that Flow adds to every collection.
 *
 * bundle.c assembles the collection's schema, schema.c expands it to a shape with the operations
 * of shape.c, and this file lists the locations of that shape.
 *
 * After a reset, Flow's placeholder stands for the inferred schema, and the write schema applies
 * unrelaxed.  A projection then goes if the schema says nothing of its location.  A key or a
 * partition stays in the list, though Flow would refuse that reset.
 */
#include "postgres.h"

#include "fields/fields.h"
#include "fields/place.h"
#include "fields/pointer.h"
#include "fields/schema.h"

#define MAX_FIELDS 200000
#define MAX_FIELD_BYTES (32 << 20)

#define DOCUMENT_FIELD "flow_document"
#define DOCUMENT_POINTER ""
#define PUBLISHED_AT_FIELD "flow_published_at"
#define PUBLISHED_AT_POINTER "/_meta/uuid/date-time"
#define TRUNCATED_FIELD "_meta/flow_truncated"
#define TRUNCATED_POINTER "/" TRUNCATED_FIELD

/* Where a field comes from. */
typedef enum Origin
{
	FROM_PROJECTIONS,
	FROM_FLOW,
	FROM_SCHEMA,
	FROM_KEY
} Origin;

/* Of several fields with one name, the one with the lowest rank is kept. */
static const int origin_rank[] = {
	[FROM_PROJECTIONS] = 1, [FROM_FLOW] = 2, [FROM_SCHEMA] = 3, [FROM_KEY] = 4};

typedef struct Field
{
	const char *name;
	Origin origin;
	Projection projection;
} Field;

/* The fields found so far, some of which may share a name. */
typedef struct Listing
{
	Budget *budget;
	const Shape *shape;
	List *fields;
	int candidates;
	size_t bytes;
} Listing;

/* Counts a possible field against the limits, whether or not it is then listed. */
static void
count_candidate(Listing *listing, size_t length)
{
	budget_spend_bytes(listing->budget, 3 * sizeof(Field) + 2 * length);
	listing->bytes += length;
	if (++listing->candidates > MAX_FIELDS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("collection has more than %d fields", MAX_FIELDS)));
	if (listing->bytes > MAX_FIELD_BYTES)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("collection has more than %d bytes of field names and pointers",
							   MAX_FIELD_BYTES)));
}

/* Lists a field, and returns its projection for the caller to fill in. */
static Projection *
add_field(Listing *listing, Origin origin, const char *name, const char *pointer,
		  bool is_usable)
{
	Projection projection = {.pointer = pstrdup(pointer),
							 .status = is_usable ? PROJECTION_USABLE : PROJECTION_UNUSABLE,
							 .is_location = origin == FROM_SCHEMA};
	Field *field = palloc_copy(Field, pstrdup(name), origin, projection);

	count_candidate(listing, strlen(name));
	listing->fields = lappend(listing->fields, field);
	return &field->projection;
}

static void add_locations(Listing *listing, StringInfo pointer, const Shape *shape,
						  Existence existence);

/*
 * Lists a child of the location at "pointer", and all that lies inside it.  A property with an
 * empty name gets no field of its own, nor does /flow_document.  The pointer is left as it was.
 */
static void
add_location(Listing *listing, StringInfo pointer, const Child *child, int index,
			 Existence existence)
{
	const Shape *shape = child->shape ? child->shape : &blank_shape;
	Types types = existence == LOCATION_IMPOSSIBLE ? 0 : shape->types & ~TYPE_NULL;
	bool has_empty_name = child->name != NULL && child->name[0] == '\0';
	int parent_length = pointer->len;

	pointer_append(pointer, child->name, index);
	if (has_empty_name || strcmp(pointer->data, "/" DOCUMENT_FIELD) == 0)
		count_candidate(listing, pointer->len);
	else
	{
		Projection *projection =
			add_field(listing, FROM_SCHEMA, pointer->data + 1, pointer->data, types != 0);

		projection->may_be_object = (types & TYPE_OBJECT) != 0;
		projection->is_never_null = shape_is_never_null(shape, existence);
	}
	add_locations(listing, pointer, shape, existence);

	pointer->len = parent_length;
	pointer->data[parent_length] = '\0';
}

/* Whether documents have a child location, which is never more certain than its parent. */
static Existence
child_existence(Existence parent, bool may_exist, bool must_exist)
{
	if (parent == LOCATION_IMPOSSIBLE || !may_exist)
		return LOCATION_IMPOSSIBLE;
	return must_exist ? parent : LOCATION_KNOWN;
}

/* Lists all that lies inside a location.  Flow does so even where the types rule children out. */
static void
add_locations(Listing *listing, StringInfo pointer, const Shape *shape, Existence existence)
{
	check_stack_depth();
	for (int i = 0; i < shape->object->names.count; i++)
	{
		const Child *child = &shape->object->names.items[i];

		add_location(listing, pointer, child, i,
					 child_existence(existence, (shape->types & TYPE_OBJECT) != 0,
									 shape_must_have_name(shape, child)));
	}
	for (int i = 0; i < shape->array->tuple.count; i++)
		add_location(listing, pointer, &shape->array->tuple.items[i], i,
					 child_existence(existence, shape_may_have_index(shape, i),
									 shape_must_have_index(shape, i)));
}

/* Where a pointer leads. */
typedef struct Located
{
	Existence existence;
	const Shape *shape;
} Located;

/* Follows a pointer from the root of the collection's shape. */
static Located
locate(const Listing *listing, const char *pointer)
{
	Located located;

	located.existence = shape_locate(listing->budget, listing->shape, pointer, &located.shape);
	return located;
}

/* Could a valid document hold a value other than null there? */
static bool
admits(Located located)
{
	return located.existence != LOCATION_IMPOSSIBLE && (located.shape->types & ~TYPE_NULL) != 0;
}

/* Lists a field that the model names by its pointer: a part of the key, or a projection. */
static void
add_located(Listing *listing, Origin origin, const char *name, const char *pointer)
{
	Located located = locate(listing, pointer);
	Projection *projection = add_field(listing, origin, name, pointer, admits(located));

	projection->is_never_null = shape_is_never_null(located.shape, located.existence);
}

/* Lists a field whose value Flow supplies, such as flow_published_at. */
static void
add_synthetic(Listing *listing, Origin origin, const char *name, const char *pointer)
{
	add_field(listing, origin, name, pointer, true)->is_never_null = true;
}

/* The text of a JSON pointer in the model.  Raises an error if the value is none. */
static char *
read_pointer(Listing *listing, Span value, const Place *place, bool may_be_root)
{
	char *pointer;

	place_expect(place, SPAN_STRING, span_kind(value));
	listing->bytes += span_length(value);
	pointer = span_string(value);
	if (may_be_root && pointer[0] == '\0')
		return pointer;
	if (pointer[0] != '/')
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

/* Lists a field for each part of the collection's key. */
static void
add_key(Listing *listing, Span collection)
{
	Place key = {NULL, "key", 0};
	Place place = {&key, NULL, 0};

	foreach_item(element, read_optional(collection, &key, SPAN_ARRAY))
	{
		char *pointer = read_pointer(listing, element.value, &place, false);

		add_located(listing, FROM_KEY, pointer + 1, pointer);
		place.index++;
	}
}

/* Adds a projection unless Flow would drop it, and returns its pointer. */
static const char *
add_projection(Listing *listing, const Place *place, Span value, Inference inference)
{
	bool is_partition = span_is_true(span_member(value, "partition"));
	bool may_be_dropped = inference != INFERENCE_AS_HELD && !is_partition;
	char *pointer;

	if (span_kind(value) == SPAN_OBJECT)
		pointer = read_pointer(listing, span_member(value, "location"),
							   place_make(place, "location", 0), true);
	else
		pointer = read_pointer(listing, value, place, true);

	if (strcmp(pointer, DOCUMENT_POINTER) == 0 || strcmp(pointer, PUBLISHED_AT_POINTER) == 0)
		add_synthetic(listing, FROM_PROJECTIONS, place->name, pointer);
	else if (!may_be_dropped || locate(listing, pointer).existence != LOCATION_UNKNOWN)
		add_located(listing, FROM_PROJECTIONS, place->name, pointer);
	else
		count_candidate(listing, strlen(place->name));
	return pointer;
}

/* Lists the model's projections, and those of Flow's own that they do not replace. */
static void
add_projections(Listing *listing, Span collection, Inference inference)
{
	Place projections = {NULL, "projections", 0};
	NameMap *latest = name_map_create();
	List *names = NIL;
	bool has_document = false;
	bool has_published_at = false;

	/* Of members with one name, the last counts. */
	foreach_item(member, read_optional(collection, &projections, SPAN_OBJECT))
	{
		char *name = span_string(member.key);
		Span *value = budget_alloc(listing->budget, sizeof(Span));

		budget_spend_bytes(listing->budget, strlen(name));
		if (name_map_get(latest, name) == NULL)
			names = lappend(names, name);
		*value = member.value;
		name_map_put(latest, name, value);
	}

	foreach_ptr(const char, name, names)
	{
		Place place = {&projections, name, 0};
		Span *value = name_map_get(latest, place.name);
		const char *pointer = add_projection(listing, &place, *value, inference);

		has_document |= strcmp(pointer, DOCUMENT_POINTER) == 0;
		has_published_at |= strcmp(pointer, PUBLISHED_AT_POINTER) == 0;
	}

	if (!has_document)
		add_synthetic(listing, FROM_FLOW, DOCUMENT_FIELD, DOCUMENT_POINTER);
	if (!has_published_at)
		add_synthetic(listing, FROM_FLOW, PUBLISHED_AT_FIELD, PUBLISHED_AT_POINTER);
	add_synthetic(listing, FROM_FLOW, TRUNCATED_FIELD, TRUNCATED_POINTER);
}

/* Sorts by name.  Of several with one name, the one to keep comes first. */
static int
compare_fields(const ListCell *a, const ListCell *b)
{
	const Field *left = lfirst(a);
	const Field *right = lfirst(b);
	int order = strcmp(left->name, right->name);

	CHECK_FOR_INTERRUPTS();
	if (order != 0)
		return order;
	if (left->origin != right->origin)
		return origin_rank[left->origin] - origin_rank[right->origin];
	if (left->projection.status == right->projection.status)
		return 0;
	return left->projection.status == PROJECTION_USABLE ? -1 : 1;
}

/* Sets has_children.  Flow names each location's own field after its pointer. */
void
projections_mark_parents(NameMap *fields)
{
	List *projections = name_map_values(fields);

	foreach_ptr(const Projection, child, projections)
	{
		const char *last_slash = strrchr(child->pointer, '/');
		char *name;
		Projection *parent;

		if (last_slash == NULL || last_slash == child->pointer)
			continue;
		name = pnstrdup(child->pointer + 1, last_slash - child->pointer - 1);
		parent = name_map_get(fields, name);
		if (parent != NULL)
			parent->has_children = true;
		pfree(name);
	}
	list_free(projections);
}

/* Copies one field of each name, and the admitted pointers, into the current memory context. */
static Prediction *
make_prediction(List *fields, const List *admitted)
{
	Prediction *prediction = palloc_copy(Prediction, NIL, name_map_create(), name_set_create());

	list_sort(fields, compare_fields);
	foreach_ptr(const Field, field, fields)
	{
		Projection *kept = name_map_get(prediction->fields, field->name);

		if (kept == NULL)
		{
			kept = palloc(sizeof(Projection));
			*kept = field->projection;
			kept->pointer = pstrdup(kept->pointer);
			prediction->names = lappend(prediction->names, pstrdup(field->name));
			name_map_put(prediction->fields, llast(prediction->names), kept);
		}
		kept->is_location |= field->projection.is_location;
	}
	foreach_ptr(const char, pointer, admitted)
		(void) name_set_add(prediction->admitted, pstrdup(pointer));
	projections_mark_parents(prediction->fields);
	return prediction;
}

/*
 * Predicts a collection's fields, and which of the "pointers" can have a value.  The result is
 * allocated in "destination".  fields.h has the rest of the contract.
 */
Prediction *
fields_predict(Span collection, Inference inference, Span given, const List *pointers,
			   int64 *shared_steps, MemoryContext destination)
{
	Budget budget = {.shared_steps = shared_steps};
	Listing listing = {.budget = &budget};
	List *admitted = NIL;
	Bundle bundle;
	MemoryContext caller;
	Prediction *prediction;

	/* Credit the free steps.  Min() keeps them whole even if an earlier prediction ran over. */
	*shared_steps =
		Min(*shared_steps, BUDGET_MAX_STEPS) -
		BUDGET_FREE_STEPS_PER_BYTE * (int64) (span_length(collection) + span_length(given));
	place_expect(NULL, SPAN_OBJECT, span_kind(collection));
	bundle = bundle_assemble(collection, inference, given);
	listing.shape = schema_expand(&budget, &bundle);

	add_locations(&listing, makeStringInfo(), listing.shape, LOCATION_CERTAIN);
	add_key(&listing, collection);
	add_projections(&listing, collection, inference);
	foreach_ptr(char, pointer, pointers)
	{
		if (admits(locate(&listing, pointer)))
			admitted = lappend(admitted, pointer);
	}

	caller = MemoryContextSwitchTo(destination);
	prediction = make_prediction(listing.fields, admitted);
	MemoryContextSwitchTo(caller);
	return prediction;
}
