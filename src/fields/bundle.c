/*
 * bundle.c
 *		Assembling the one schema that decides a collection's fields.
 *
 * A read schema may refer to the inferred schema and to the write schema, plain or relaxed.
 * Flow installs those among its definitions before it looks at it, and so does this file.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fields/bundle.h"
#include "fields/place.h"

#define WRITE_SCHEMA_URI "flow://write-schema"
#define RELAXED_WRITE_SCHEMA_URI "flow://relaxed-write-schema"

/* What a reset leaves of an inferred schema. */
#define PLACEHOLDER \
	"{\"required\": [\"_meta\"], \"properties\": {\"_meta\": {" \
	"\"required\": [\"" PLACEHOLDER_MARKER "\"], \"properties\": {\"" PLACEHOLDER_MARKER \
	"\": {\"const\": true}}}}}"

/* What a read schema says anywhere in its text, as a keyword or not. */
typedef struct Mentions
{
	bool inferred;
	bool write;
	bool relaxed_write;
	bool marker;
} Mentions;

/* Compares two strings, of which the first may be NULL. */
static bool
is_text(const char *text, const char *wanted)
{
	return text != NULL && strcmp(text, wanted) == 0;
}

/* Adds to "mentions" what a value and everything inside it mention. */
static void
find_mentions(Tree *tree, Mentions *mentions)
{
	const char *ref = tree_string(tree_member(tree, "$ref"));
	int count;
	TreeItem *items = tree_items(tree, &count);

	check_stack_depth();
	mentions->inferred |= is_text(ref, INFERRED_SCHEMA_URI);
	mentions->write |= is_text(ref, WRITE_SCHEMA_URI);
	mentions->relaxed_write |= is_text(ref, RELAXED_WRITE_SCHEMA_URI);
	mentions->marker |= is_text(tree_string(tree), PLACEHOLDER_MARKER);
	for (int i = 0; i < count; i++)
	{
		mentions->marker |= is_text(items[i].name, PLACEHOLDER_MARKER);
		find_mentions(items[i].value, mentions);
	}
	if (items)
		pfree(items);
}

/*
 * Turns the write schema into flow://relaxed-write-schema, in place.  That removes the
 * constraints which Flow leaves to inference, and goes only as far down as Flow does.
 */
static void
relax(Tree *schema)
{
	static const char *const removed[] = {"type", "required", "const", "enum"};
	static const char *const groups[] = {"properties", "$defs", "definitions", "allOf",
										 "items"};
	Tree *additional = tree_member(schema, "additionalProperties");

	if (tree_kind(schema) != SPAN_OBJECT)
		return;

	check_stack_depth();
	for (size_t i = 0; i < lengthof(removed); i++)
		tree_remove(schema, removed[i]);
	if (tree_kind(additional) == SPAN_BOOLEAN && !tree_is_true(additional))
		tree_remove(schema, "additionalProperties");
	else
		relax(additional);
	relax(tree_member(schema, "additionalItems"));

	for (size_t i = 0; i < lengthof(groups); i++)
	{
		Tree *group = tree_member(schema, groups[i]);
		int count = 0;
		TreeItem *items = NULL;

		if (is_text(groups[i], "items") && tree_kind(group) == SPAN_OBJECT)
			relax(group);
		else
			items = tree_items(group, &count);
		for (int j = 0; j < count; j++)
			relax(items[j].value);
	}
}

/* Parses JSON text that this file has written itself. */
static Tree *
parse_literal(const char *text)
{
	return tree_parse(span_of_cstring(text), "a built-in schema");
}

/* Parses a schema, which must be an object or a boolean.  "what" names it in error messages. */
static Tree *
parse_schema(Span text, const char *what)
{
	SpanKind kind = span_kind(text);

	if (kind != SPAN_OBJECT && kind != SPAN_BOOLEAN)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s must be a schema, but is %s", what, span_kind_name(kind))));
	return tree_parse(text, what);
}

/* Parses one of the collection's schemas, such as "writeSchema". */
static Tree *
parse_member(Span collection, const char *member)
{
	return parse_schema(span_member(collection, member),
						psprintf("/%s in the collection", member));
}

/* Adds a schema to the bundle's $defs with the URI for its $id, and returns it. */
static Tree *
install(const Bundle *bundle, const char *uri, Tree *schema)
{
	Tree *definitions = tree_member(bundle->root, "$defs");

	if (definitions == NULL)
	{
		definitions = parse_literal("{}");
		tree_set(bundle->root, "$defs", definitions);
	}
	place_expect(place_make(place_make(NULL, bundle->member, 0), "$defs", 0), SPAN_OBJECT,
				 tree_kind(definitions));

	/* A boolean has nowhere to keep its $id. */
	if (tree_kind(schema) == SPAN_BOOLEAN)
		schema = parse_literal(tree_is_true(schema) ? "{}" : "{\"type\": []}");
	tree_set(schema, "$id", parse_literal(psprintf("\"%s\"", uri)));
	tree_set(definitions, uri, schema);
	return schema;
}

/*
 * Parses a collection's "schema", or else its "readSchema" with the schemas that it refers to.
 * "given" is the inferred schema for INFERENCE_GIVEN.
 */
Bundle
bundle_assemble(Span collection, Inference inference, Span given)
{
	bool is_single = span_is_set(span_member(collection, "schema"));
	Bundle bundle = {.member = is_single ? "schema" : "readSchema"};
	Mentions mentions = {0};

	if (!is_single && !span_is_set(span_member(collection, "readSchema")))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the collection has neither /schema nor /readSchema")));

	bundle.root = parse_member(collection, bundle.member);
	if (is_single)
		return bundle;

	find_mentions(bundle.root, &mentions);
	bundle.uses_inference = mentions.inferred;
	if (bundle.uses_inference && inference != INFERENCE_AS_HELD)
	{
		Span inferred = inference == INFERENCE_GIVEN ? given : span_of_cstring(PLACEHOLDER);

		install(&bundle, INFERRED_SCHEMA_URI, parse_schema(inferred, "the inferred schema"));
		mentions = (Mentions){0};
		find_mentions(bundle.root, &mentions);
	}

	if (mentions.write)
		bundle.write_schema =
			install(&bundle, WRITE_SCHEMA_URI, parse_member(collection, "writeSchema"));
	if (mentions.relaxed_write)
	{
		Tree *schema = parse_member(collection, "writeSchema");

		/* Until inference has seen a document, only the write schema constrains anything. */
		if (!mentions.marker)
			relax(schema);
		bundle.relaxed_write_schema = install(&bundle, RELAXED_WRITE_SCHEMA_URI, schema);
	}
	return bundle;
}
