/*
 * collection.c
 *		What a collection's model says about inference, projections and shuffles.
 */
#include "postgres.h"

#include <ctype.h>

#include "miscadmin.h"

#include "fields/pointer.h"
#include "model/collection.h"
#include "model/entries.h"
#include "model/task.h"

/* Reads a collection's model.  Any JSON will do: one of the wrong shape simply says nothing. */
CollectionModel *
collection_read(const text *spec)
{
	CollectionModel *model = palloc0(sizeof(CollectionModel));
	Span schema = NO_SPAN;

	model->spec = spec;
	model->root = span_of_text(spec);
	foreach_item(member, model->root)
	{
		if (span_string_is(member.key, "reset"))
			model->asks_for_reset = span_is_true(member.value);
		else if (span_string_is(member.key, "schema"))
			schema = member.value;
		else if (span_string_is(member.key, "readSchema"))
			model->read_schema = member.value;
		else if (span_string_is(member.key, "writeSchema"))
			model->write_schema = member.value;
		else if (span_string_is(member.key, "projections"))
			model->projections = member.value;
		else if (span_string_is(member.key, "key"))
			model->key = member.value;
	}

	model->uses_inference =
		!span_is_set(schema) && span_mentions(model->read_schema, "$ref", INFERRED_SCHEMA_URI);
	if (model->uses_inference)
		model->inferred =
			span_member(span_member(model->read_schema, "$defs"), INFERRED_SCHEMA_URI);
	return model;
}

/* Is the model's inferred schema the placeholder that a reset leaves, which no document passes? */
bool
collection_awaits_schema(const CollectionModel *model)
{
	Span meta = span_member(span_member(model->inferred, "properties"), "_meta");

	return span_member(span_member(meta, "properties"), PLACEHOLDER_MARKER).start != NULL;
}

/* An Entry for each explicit projection.  The dashboard writes one when a column is renamed. */
List *
collection_projections(const CollectionModel *model)
{
	List *entries = NIL;

	foreach_item(member, model->projections)
	{
		if (member.in_object)
			entries =
				lappend(entries, palloc_copy(Entry, ENTRY_PROJECTION, span_string(member.key),
											 member.key, member.value, IN_FIELDS));
	}
	return entries;
}

/*
 * Where a projection points, whether it is written "/a" or {"location": "/a"}.  Empty if
 * neither.
 */
const char *
projection_pointer(const Entry *projection)
{
	Span location = span_member(projection->config, "location");
	const char *pointer = span_string(location.start ? location : projection->config);

	return pointer ? pointer : "";
}

/* The model without the "removed" projections, and with the "restored" ones, which it lacks. */
text *
collection_revise(const CollectionModel *model, const List *removed, List *restored)
{
	static const char *const order[] = {"projections", "journals", "derive", NULL};
	Splicer *splicer = splicer_begin(model->spec);

	/* Flow leaves an empty object out. */
	if (restored == NIL && list_length(removed) == list_length(collection_projections(model)))
	{
		splice_remove_member(splicer, model->root, "projections");
		return splicer_finish(splicer);
	}

	foreach_ptr(const Entry, entry, removed)
		splice_remove_member(splicer, model->projections, entry->field);

	if (span_kind(model->projections) == SPAN_OBJECT)
		insert_entries_by_name(splicer, model->projections, restored);
	else if (restored != NIL)
		set_member_in_order(splicer, model->root, "projections", write_entries(restored),
							order);
	return splicer_finish(splicer);
}

/* Is a pointer's token all digits, so that it may be an array index? */
static bool
is_index(const char *token)
{
	return *token != '\0' && token[strspn(token, "0123456789")] == '\0';
}

/*
 * A schema that has nothing but the location that a pointer leads to.  For /a, that is
 * {"type":"object","properties":{"a":{"type":"null"}}}.
 */
static char *
schema_of_location(const char *pointer)
{
	const char *token = pointer_next_token(&pointer);

	check_stack_depth();
	if (token == NULL)
		return pstrdup("{\"type\":\"null\"}");
	if (is_index(token))
		return psprintf("{\"items\":%s}", schema_of_location(pointer));
	return psprintf("{\"type\":\"object\",\"properties\":{%s:%s}}",
					span_to_cstring(span_quote(token)), schema_of_location(pointer));
}

/* Is the schema an object whose "type" is absent, or includes the wanted one? */
static bool
schema_allows(Span schema, const char *wanted)
{
	Span type = span_member(schema, "type");

	if (span_kind(schema) != SPAN_OBJECT)
		return false;
	if (span_kind(type) != SPAN_ARRAY)
		return type.start == NULL || span_string_is(type, wanted);
	foreach_item(item, type)
	{
		if (span_string_is(item.value, wanted))
			return true;
	}
	return false;
}

/* Edits a part of the inferred schema, so that the rest of a pointer leads somewhere from it. */
static void
name_location(Splicer *splicer, Span schema, const char *pointer)
{
	const char *rest = pointer;
	const char *token = pointer_next_token(&rest);
	Span properties = span_member(schema, "properties");
	bool is_item;

	check_stack_depth();
	if (token == NULL && span_kind(schema) == SPAN_OBJECT)
		return;

	is_item = token != NULL && is_index(token) && schema_allows(schema, "array");
	if (!is_item && !schema_allows(schema, "object"))
		splice_replace(splicer, schema, span_of_cstring(schema_of_location(pointer)));
	else if (is_item)
	{
		/* Inference bounds the length of an array, and Flow knows no location beyond that. */
		splice_remove_member(splicer, schema, "maxItems");
		if (span_member(schema, "items").start != NULL)
			name_location(splicer, span_member(schema, "items"), rest);
		else
			splice_set_member(splicer, schema, "items", schema_of_location(rest));
	}
	else if (span_member(properties, token).start != NULL)
		name_location(splicer, span_member(properties, token), rest);
	else
	{
		const char *member =
			psprintf("%s:%s", span_to_cstring(span_quote(token)), schema_of_location(rest));

		if (span_kind(properties) == SPAN_OBJECT)
			splice_insert(splicer, properties, NO_SPAN, span_of_cstring(member));
		else
			splice_set_member(splicer, schema, "properties", psprintf("{%s}", member));
	}
}

/*
 * The model, with a location named in its own copy of the inferred schema.
 *
 * The dashboard's field selection throws on a projection whose location the model's schema lacks
 * or rules out.  The agent overwrites that copy before each build, so nothing that runs sees the
 * addition.
 */
const text *
collection_name_location(const text *spec, const char *pointer)
{
	Span schema = collection_read(spec)->inferred;
	Splicer *splicer;

	if (span_kind(schema) != SPAN_OBJECT)
		return spec;
	splicer = splicer_begin(spec);
	name_location(splicer, schema, pointer);
	return splicer_finish(splicer);
}

/* The JSON pointers by which a derivation shuffles the documents of one of its sources. */
List *
collection_shuffle_keys(const CollectionModel *model, const char *source)
{
	List *pointers = NIL;

	foreach_item(transform, span_member(span_member(model->root, "derive"), "transforms"))
	{
		Span from = span_member(transform.value, "source");

		if (span_is_true(span_member(transform.value, "disable")))
			continue;
		if (span_kind(from) == SPAN_OBJECT)
			from = span_member(from, "name");
		if (!span_string_is(from, source))
			continue;
		foreach_item(key, span_member(span_member(transform.value, "shuffle"), "key"))
		{
			if (span_kind(key.value) == SPAN_STRING)
				pointers = lappend(pointers, span_string(key.value));
		}
	}
	return pointers;
}

/* Compares two journal template names of a collection.  A reset changes the name. */
bool
generations_differ(const char *journals, const char *other_journals)
{
	if (journals == NULL || other_journals == NULL)
		return false;
	return strcmp(journals, other_journals) != 0;
}

/* The next hex digit of a generation id, past any colons; or zero at its end. */
static int
next_digit(const char **id)
{
	*id += strspn(*id, ":");
	if (**id == '\0')
		return 0;
	return tolower((unsigned char) *(*id)++);
}

/* Compares two generation ids in hex, whatever their colons, case and leading zeros. */
static bool
same_generation(const char *a, const char *b)
{
	/* A collection from before generations has none, which is the same as zero. */
	a += strspn(a, "0:");
	b += strspn(b, "0:");
	for (;;)
	{
		int digit = next_digit(&a);

		if (digit != next_digit(&b))
			return false;
		if (digit == 0)
			return true;
	}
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
