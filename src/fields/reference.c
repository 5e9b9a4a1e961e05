/*
 * reference.c
 *		The names that schemas give themselves, and finding the schema that a $ref means.
 */
#include "postgres.h"

#include "fields/schema.h"
#include "fields/url.h"

/* Resolving a URL makes a few copies of it, and encoding may triple one. */
#define URL_COPIES 4

static const char *
read_string(const Schema *schema, const char *keyword)
{
	Tree *tree = tree_member(schema->tree, keyword);

	if (tree)
		place_expect(&(Place){schema->place, keyword, 0}, SPAN_STRING, tree_kind(tree));
	return tree_string(tree);
}

static char *
resolve(SchemaIndex *index, const Schema *schema, const char *keyword, const char *reference)
{
	int64 bytes = (int64) (strlen(schema->base) + strlen(reference));
	char *uri;

	work_spend(index->work, URL_COPIES * (2 + bytes / WORK_BYTES_PER_STEP));
	uri = url_resolve(schema->base, reference);
	if (uri == NULL)
		place_reject(place_of_member(schema->place, keyword),
					 psprintf("an absolute URL under \"%s\"", schema->base),
					 psprintf("\"%s\"", reference));
	return uri;
}

static Target *
target_named(SchemaIndex *index, const char *uri)
{
	void **target = table_slot(index->targets, uri);

	if (*target == NULL)
		*target = work_alloc(index->work, sizeof(Target));
	return *target;
}

static void
add_name(SchemaIndex *index, const char *uri, Schema *schema)
{
	Target *target = target_named(index, uri);

	if (target->schema && target->schema != schema)
		target->is_ambiguous = true;
	target->schema = schema;
}

/* Reads the keywords with which a schema names itself or another, and settles its base. */
void
reference_register(SchemaIndex *index, Schema *schema)
{
	static const char *const anchors[] = {"$anchor", "$dynamicAnchor"};
	const char *id = read_string(schema, "$id");

	if (id)
	{
		char *uri = resolve(index, schema, "$id", id);

		schema->base = url_without_fragment(uri);
		add_name(index, uri, schema);
	}
	if (schema->tree == index->bundle->root)
		add_name(index, schema->base, schema);

	for (size_t i = 0; i < lengthof(anchors); i++)
	{
		const char *anchor = read_string(schema, anchors[i]);

		if (anchor)
			add_name(index, resolve(index, schema, anchors[i], psprintf("#%s", anchor)),
					 schema);
	}
	schema->ref = read_string(schema, "$ref");
}

/* The schema that a JSON pointer leads to from another, or NULL. */
static Schema *
follow_pointer(SchemaIndex *index, const Schema *from, const char *pointer)
{
	Tree *tree = from->tree;
	const Place *place = from->place;
	const char *base = from->base;
	char *token;

	while ((token = pointer_next_token(&pointer)) != NULL)
	{
		const Schema *passed;

		work_spend(index->work, 2);
		tree = tree_kind(tree) == SPAN_ARRAY ? tree_element(tree, pointer_index(token))
											 : tree_member(tree, token);
		if (tree == NULL)
			return NULL;

		passed = *table_slot(index->schemas, tree);
		place = passed ? passed->place : place_of_member(place, token);
		base = passed ? passed->base : base;
	}
	return schema_read(index, tree, place, base);
}

/* What a schema's $ref resolves to. */
Target *
reference_follow(SchemaIndex *index, Schema *schema)
{
	char *uri;
	char *fragment;
	Target *target;

	if (schema->target)
		return schema->target;

	uri = resolve(index, schema, "$ref", schema->ref);
	fragment = url_decoded_fragment(uri);
	target = target_named(index, uri);
	if (target->schema == NULL && fragment[0] == '/')
	{
		Target *resource = target_named(index, url_without_fragment(uri));

		target->is_ambiguous = resource->is_ambiguous;
		if (resource->schema)
			target->schema = follow_pointer(index, resource->schema, fragment);
	}
	pfree(fragment);

	if (target->schema == NULL || target->is_ambiguous)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s/$ref in the collection must name one schema, but names %s",
							   place_pointer(schema->place),
							   target->is_ambiguous ? "several" : "none"),
						errdetail("The reference resolves to \"%s\".", uri)));
	schema->target = target;
	return target;
}
