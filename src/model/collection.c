/*
 * collection.c
 *		What a collection's model and built spec say about inference and fields.
 */
#include "postgres.h"

#include <ctype.h>

#include "model/collection.h"

/* Reads any JSON: a model of the wrong shape neither resets nor uses inference. */
CollectionModel *
collection_read(const text *spec)
{
	CollectionModel *model = palloc0(sizeof(CollectionModel));
	Span projections = NO_SPAN;
	Span schema = NO_SPAN;
	Span read_schema = NO_SPAN;

	model->root = span_of_text(spec);
	foreach_item(member, model->root)
	{
		if (span_string_is(member.key, "reset"))
			model->asks_for_reset = span_is_true(member.value);
		else if (span_string_is(member.key, "schema"))
			schema = member.value;
		else if (span_string_is(member.key, "readSchema"))
			read_schema = member.value;
		else if (span_string_is(member.key, "projections"))
			projections = member.value;
	}

	model->projections = name_map_create();
	foreach_item(projection, projections)
	{
		if (projection.in_object)
			name_map_put(model->projections, span_string(projection.key), model);
	}

	model->uses_inference =
		!span_is_set(schema) && span_mentions(read_schema, "$ref", INFERRED_SCHEMA_URI);
	if (model->uses_inference)
		model->inferred = span_member(span_member(read_schema, "$defs"), INFERRED_SCHEMA_URI);
	return model;
}

/* Does the model hold the placeholder, which no document passes? */
bool
collection_awaits_schema(const CollectionModel *model)
{
	Span meta = span_member(span_member(model->inferred, "properties"), "_meta");

	return span_member(span_member(meta, "properties"), PLACEHOLDER_MARKER).start != NULL;
}

/* Is the field one of the model's explicit projections? */
bool
collection_projects(const CollectionModel *model, const char *field)
{
	return name_map_get(model->projections, field) != NULL;
}

/* Compares two journal template names of a collection.  A reset changes the name. */
bool
generations_differ(const char *journals, const char *other_journals)
{
	return journals != NULL && other_journals != NULL && strcmp(journals, other_journals) != 0;
}

/* The next hex digit of a generation id, past any colons; or zero at its end. */
static int
next_digit(const char **id)
{
	*id += strspn(*id, ":");
	return **id != '\0' ? tolower((unsigned char) *(*id)++) : 0;
}

static bool
same_generation(const char *a, const char *b)
{
	int digit;

	/* A collection from before generations has none, which is the same as zero. */
	a += strspn(a, "0:");
	b += strspn(b, "0:");
	while ((digit = next_digit(&a)) == next_digit(&b))
	{
		if (digit == 0)
			return true;
	}
	return false;
}

/*
 * Will the agent inline this row of inferred_schemas, rather than the placeholder?  "journals"
 * is the collection's journal template name, or NULL if it is about to start a new generation.
 */
bool
inferred_schema_applies(Span schema, const char *collection, const char *journals)
{
	const char *generation = span_string(span_member(schema, "x-collection-generation-id"));
	size_t length = strlen(collection);

	if (schema.start == NULL)
		return false;
	if (generation == NULL)
		return true;
	if (journals == NULL || strncmp(journals, collection, length) != 0)
		return false;
	return same_generation(generation, journals + length + strspn(journals + length, "/"));
}

static FieldStatus
status_of(Span inference)
{
	if (span_string_is(span_member(inference, "exists"), "CANNOT"))
		return FIELD_UNUSABLE;

	foreach_item(type, span_member(inference, "types"))
	{
		if (!span_string_is(type.value, "null"))
			return FIELD_USABLE;
	}
	return FIELD_UNUSABLE;
}

static void
add_projection(NameMap *projections, Span node)
{
	Projection *projection = palloc(sizeof(Projection));
	const char *field = NULL;

	/* Built specs leave empty values out. */
	*projection = (Projection){"", FIELD_UNUSABLE};
	foreach_item(member, node)
	{
		if (span_string_is(member.key, "field"))
			field = span_string(member.value);
		else if (span_string_is(member.key, "ptr") && span_kind(member.value) == SPAN_STRING)
			projection->pointer = span_string(member.value);
		else if (span_string_is(member.key, "inference"))
			projection->status = status_of(member.value);
	}
	name_map_put(projections, field ? field : "", projection);
}

/* The projections of a collection's built spec, by field.  Keeps no pointer into the spec. */
NameMap *
built_projections(const text *built_spec)
{
	NameMap *projections = name_map_create();

	foreach_item(item, span_member(span_of_text(built_spec), "projections"))
		add_projection(projections, item.value);
	return projections;
}
