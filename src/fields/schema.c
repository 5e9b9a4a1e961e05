/*
 * schema.c
 *		A bundle's schemas, checked and reduced to the keywords that bear on fields.
 *
 * Each schema is read once, however often references make it count.
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"

#include "fields/schema.h"

#define FIRST_BASE "schema://bundle"

/* What reading one schema costs, beyond its memory. */
#define STEPS_PER_SCHEMA 4

static Schema *
read_single(SchemaIndex *index, const Schema *parent, const char *keyword)
{
	Tree *tree = tree_member(parent->tree, keyword);

	if (tree == NULL)
		return NULL;
	return schema_read(index, tree, place_of_member(parent->place, keyword), parent->base);
}

static Subschemas *
make_group(SchemaIndex *index, int count)
{
	Subschemas *group =
		work_alloc(index->work, offsetof(Subschemas, items) + count * sizeof(Subschema));

	group->count = count;
	return group;
}

/* The items of a keyword whose value must be of this kind, or NULL if it is absent. */
static TreeItem *
read_items(const Schema *parent, const char *keyword, SpanKind kind, int *count)
{
	Tree *tree = tree_member(parent->tree, keyword);

	if (tree)
		place_expect(&(Place){parent->place, keyword, 0}, kind, tree_kind(tree));
	return tree_items(tree, count);
}

static Subschemas *
read_group(SchemaIndex *index, const Schema *parent, const char *keyword, SpanKind kind)
{
	int count;
	TreeItem *items = read_items(parent, keyword, kind, &count);
	const Place *place;
	Subschemas *group;

	if (items == NULL)
		return NULL;

	place = place_of_member(parent->place, keyword);
	group = make_group(index, count);
	for (int i = 0; i < count; i++)
	{
		group->items[i].name = items[i].name;
		group->items[i].schema = schema_read(
			index, items[i].value, place_of_item(place, items[i].name, i), parent->base);
	}
	return group;
}

static Types
read_type_name(Tree *tree, const Place *place)
{
	static const struct
	{
		const char *name;
		Types types;
	} known[] = {{"null", TYPE_NULL},		{"boolean", TYPE_BOOLEAN},
				 {"integer", TYPE_INTEGER}, {"number", TYPE_INTEGER | TYPE_FRACTION},
				 {"string", TYPE_STRING},	{"array", TYPE_ARRAY},
				 {"object", TYPE_OBJECT}};

	place_expect(place, SPAN_STRING, tree_kind(tree));
	for (size_t i = 0; i < lengthof(known); i++)
	{
		if (strcmp(tree_string(tree), known[i].name) == 0)
			return known[i].types;
	}
	place_reject(place, "the name of a type", psprintf("\"%s\"", tree_string(tree)));
	return 0;
}

static Types
read_types(const Schema *schema)
{
	Tree *type = tree_member(schema->tree, "type");
	Place place = {schema->place, "type", 0};
	Types types;

	if (type == NULL)
		return TYPE_ANY;

	types = tree_is_true(tree_member(schema->tree, "nullable")) ? TYPE_NULL : 0;
	if (tree_kind(type) != SPAN_ARRAY)
		return types | read_type_name(type, &place);
	for (int i = 0; tree_element(type, i); i++)
		types |= read_type_name(tree_element(type, i), &(Place){&place, NULL, i});
	return types;
}

static const Values *
read_values(SchemaIndex *index, const Schema *schema)
{
	int count;
	TreeItem *items = read_items(schema, "enum", SPAN_ARRAY, &count);
	TreeItem constant = {NULL, tree_member(schema->tree, "const")};

	if (items)
		return values_of(index->work, index->values, items, count);
	return constant.value ? values_of(index->work, index->values, &constant, 1) : NULL;
}

static int
compare_names(const void *a, const void *b)
{
	CHECK_FOR_INTERRUPTS();
	return strcmp(((const Subschema *) a)->name, ((const Subschema *) b)->name);
}

static Subschemas *
read_required(SchemaIndex *index, const Schema *schema)
{
	int count;
	TreeItem *items = read_items(schema, "required", SPAN_ARRAY, &count);
	Place place = {schema->place, "required", 0};
	Subschemas *names;

	if (items == NULL)
		return NULL;

	names = make_group(index, count);
	for (int i = 0; i < count; i++)
	{
		place_expect(&(Place){&place, NULL, i}, SPAN_STRING, tree_kind(items[i].value));
		names->items[i].name = tree_string(items[i].value);
	}
	qsort(names->items, count, sizeof(Subschema), compare_names);
	names->count = (int) qunique(names->items, count, sizeof(Subschema), compare_names);
	return names;
}

static int64
read_count(const Schema *schema, const char *keyword, int64 otherwise)
{
	Tree *tree = tree_member(schema->tree, keyword);
	int64 count = value_as_count(tree);

	if (tree && count < 0)
		place_reject(place_of_member(schema->place, keyword), "a whole number",
					 tree_number(tree) ? "negative or fractional"
									   : span_kind_name(tree_kind(tree)));
	return tree ? count : otherwise;
}

static void
read_object_keywords(SchemaIndex *index, Schema *schema)
{
	schema->properties = read_group(index, schema, "properties", SPAN_OBJECT);
	schema->patterns = read_group(index, schema, "patternProperties", SPAN_OBJECT);
	for (int i = 0; schema->patterns && i < schema->patterns->count; i++)
	{
		const Subschema *pattern = &schema->patterns->items[i];

		*table_slot(index->work->pattern_places, pattern->name) =
			unconstify(Place *, pattern->schema->place);
	}
	schema->required = read_required(index, schema);
	schema->extra = read_single(index, schema, "additionalProperties");
	schema->unevaluated_extra = read_single(index, schema, "unevaluatedProperties");
}

static void
read_array_keywords(SchemaIndex *index, Schema *schema)
{
	Subschemas *prefix = read_group(index, schema, "prefixItems", SPAN_ARRAY);
	Schema *additional = read_single(index, schema, "additionalItems");

	if (tree_kind(tree_member(schema->tree, "items")) == SPAN_ARRAY)
		schema->tuple = read_group(index, schema, "items", SPAN_ARRAY);
	else
		schema->rest = read_single(index, schema, "items");
	if (prefix)
		schema->tuple = prefix;
	if (schema->rest == NULL)
		schema->rest = additional;

	schema->unevaluated_rest = read_single(index, schema, "unevaluatedItems");
	schema->min_items = read_count(schema, "minItems", 0);
	schema->max_items = read_count(schema, "maxItems", NO_MAXIMUM);
}

static void
read_branches(SchemaIndex *index, Schema *schema)
{
	Schema *condition = read_single(index, schema, "if");
	Schema *then = read_single(index, schema, "then");
	Schema *otherwise = read_single(index, schema, "else");

	schema->all_of = read_group(index, schema, "allOf", SPAN_ARRAY);
	schema->one_of = read_group(index, schema, "oneOf", SPAN_ARRAY);
	schema->any_of = read_group(index, schema, "anyOf", SPAN_ARRAY);
	if (condition && then && otherwise)
	{
		schema->outcomes = make_group(index, 2);
		schema->outcomes->items[0].schema = then;
		schema->outcomes->items[1].schema = otherwise;
	}
}

/* These add no fields, but a reference may name a schema inside them. */
static void
read_definitions(SchemaIndex *index, const Schema *schema)
{
	read_group(index, schema, "$defs", SPAN_OBJECT);
	read_group(index, schema, "definitions", SPAN_OBJECT);
	read_group(index, schema, "dependentSchemas", SPAN_OBJECT);
	read_single(index, schema, "not");
	read_single(index, schema, "contains");
	read_single(index, schema, "propertyNames");
}

/* Reads a schema and all those inside it.  "base" is the URI that applies around it. */
Schema *
schema_read(SchemaIndex *index, Tree *tree, const Place *place, const char *base)
{
	void **known = table_slot(index->schemas, tree);
	Schema *schema = *known;

	if (schema)
		return schema;

	check_stack_depth();
	if (tree == index->bundle->write_schema || tree == index->bundle->relaxed_write_schema)
		place = place_of_member(NULL, "writeSchema");
	if (tree_kind(tree) != SPAN_OBJECT && tree_kind(tree) != SPAN_BOOLEAN)
		place_reject(place, "a schema", span_kind_name(tree_kind(tree)));

	work_spend(index->work, STEPS_PER_SCHEMA);
	*known = schema = work_alloc(index->work, sizeof(Schema));
	schema->tree = tree;
	schema->place = place;
	schema->base = base;
	reference_register(index, schema);

	if (tree_kind(tree) == SPAN_OBJECT || tree_is_true(tree))
		schema->types = read_types(schema);
	schema->values = read_values(index, schema);
	read_object_keywords(index, schema);
	read_array_keywords(index, schema);
	read_branches(index, schema);
	read_definitions(index, schema);
	return schema;
}

/* Fills an index with the schemas of a bundle, and returns the root. */
Schema *
schema_read_bundle(SchemaIndex *index, Work *work, const Bundle *bundle)
{
	Schema *root;

	*index = (SchemaIndex){work, bundle, table_by_address(), table_by_text(), table_by_text()};
	work->pattern_places = table_by_text();
	root = schema_read(index, bundle->root, place_of_member(NULL, bundle->member), FIRST_BASE);

	if (bundle->uses_inference && *table_slot(index->targets, INFERRED_SCHEMA_URI) == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("/readSchema in the collection refers to %s, but does not hold it",
						INFERRED_SCHEMA_URI),
				 errhint("Use the model as it was published, which has the inferred "
						 "schema among its definitions.")));
	return root;
}
