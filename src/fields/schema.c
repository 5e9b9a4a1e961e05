/*
 * schema.c
 *		Reading the schemas of a bundle, and expanding them to a shape.
 *
 * Each schema is checked and read once, however often references make it count.  Its shape
 * depends on which references are being expanded around it, so that is built for each use.
 */
#include "postgres.h"

#include "lib/qunique.h"

#include "fields/place.h"
#include "fields/pointer.h"
#include "fields/schema.h"
#include "fields/url.h"

#define FIRST_BASE "schema://bundle"
#define MAX_EXPANSION_DEPTH 1000

/* What reading a schema costs beyond its memory, and how many copies resolving makes of a URL. */
#define STEPS_PER_SCHEMA 4
#define URL_COPIES 4

typedef struct Schema Schema;

/* A resolved URI.  All the references that resolve to it share one. */
typedef struct RefTarget
{
	Schema *schema;
	bool is_ambiguous;
	bool is_expanding;
} RefTarget;

/* The keywords that bear on fields.  Lists are of schemas; named ones are in byte order. */
struct Schema
{
	Tree *tree;
	const Place *place;
	const char *name; /* in properties or patternProperties */
	const char *base;

	Types types;
	const Values *values;
	const Values *default_value;

	List *properties;
	List *patterns;
	Children required;
	Schema *extra;
	Schema *unevaluated_extra;

	List *tuple;
	Schema *rest;
	Schema *unevaluated_rest;
	int64 min_items;
	int64 max_items;

	const char *ref;
	RefTarget *target; /* of ref, once it has been followed */
	List *all_of;
	List *one_of;
	List *any_of;
	List *outcomes; /* then and else, if there is an if and both of them */
};

typedef struct Expansion
{
	Budget *budget;
	const Bundle *bundle;
	NameMap *targets; /* by URI */
	NameMap *values;  /* for values_of() */
	int depth;
} Expansion;

static Schema *read_schema(Expansion *expansion, Tree *tree, const Place *place,
						   const char *base);
static const Shape *expand(Expansion *expansion, Schema *schema);

/* The value of a keyword, which must be of this kind unless it is absent. */
static Tree *
read_keyword(const Schema *schema, const char *keyword, SpanKind kind)
{
	Tree *tree = tree_member(schema->tree, keyword);

	if (tree)
		place_expect(&(Place){schema->place, keyword, 0}, kind, tree_kind(tree));
	return tree;
}

/* Reads the schema that a keyword such as "not" has for its value.  NULL if it is absent. */
static Schema *
read_single(Expansion *expansion, const Schema *parent, const char *keyword)
{
	Tree *tree = tree_member(parent->tree, keyword);

	if (tree == NULL)
		return NULL;
	return read_schema(expansion, tree, place_make(parent->place, keyword, 0), parent->base);
}

/* Reads the schemas in a keyword's array or object, as in "allOf" or "properties". */
static List *
read_group(Expansion *expansion, const Schema *parent, const char *keyword, SpanKind kind)
{
	int count;
	TreeItem *items = tree_items(read_keyword(parent, keyword, kind), &count);
	const Place *place = count > 0 ? place_make(parent->place, keyword, 0) : NULL;
	List *group = NIL;

	for (int i = 0; i < count; i++)
	{
		Schema *schema = read_schema(expansion, items[i].value,
									 place_make(place, items[i].name, i), parent->base);

		schema->name = items[i].name;
		group = lappend(group, schema);
	}
	return group;
}

/* The types that a name such as "number" stands for.  Raises an error for an unknown name. */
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

/* The types that "type" allows, with null if "nullable" is set.  Without "type", all of them. */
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

/* The value of a keyword as a set of one, or NULL if it is absent. */
static const Values *
read_value(Expansion *expansion, const Schema *schema, const char *keyword)
{
	TreeItem item = {NULL, tree_member(schema->tree, keyword)};

	return item.value ? values_of(expansion->budget, expansion->values, &item, 1) : NULL;
}

/* The values that "enum", or else "const", allows.  NULL if there is neither. */
static const Values *
read_values(Expansion *expansion, const Schema *schema)
{
	int count;
	TreeItem *items = tree_items(read_keyword(schema, "enum", SPAN_ARRAY), &count);

	if (items)
		return values_of(expansion->budget, expansion->values, items, count);
	return read_value(expansion, schema, "const");
}

static int
compare_names(const void *a, const void *b)
{
	CHECK_FOR_INTERRUPTS();
	return strcmp(((const Child *) a)->name, ((const Child *) b)->name);
}

/* The names in "required", sorted and without repeats. */
static Children
read_required(Expansion *expansion, const Schema *schema)
{
	int count;
	TreeItem *items = tree_items(read_keyword(schema, "required", SPAN_ARRAY), &count);
	Place place = {schema->place, "required", 0};
	Children names = children_make(expansion->budget, count);

	for (int i = 0; i < count; i++)
	{
		place_expect(&(Place){&place, NULL, i}, SPAN_STRING, tree_kind(items[i].value));
		children_add(&names, tree_string(items[i].value), NULL);
	}
	qsort(names.items, count, sizeof(Child), compare_names);
	names.count = (int) qunique(names.items, count, sizeof(Child), compare_names);
	return names;
}

/* The value of a keyword such as "minItems", or "otherwise" if it is absent. */
static int64
read_count(const Schema *schema, const char *keyword, int64 otherwise)
{
	Tree *tree = tree_member(schema->tree, keyword);
	int64 count;

	if (tree == NULL)
		return otherwise;

	count = value_as_count(tree);
	if (count < 0)
		place_reject(place_make(schema->place, keyword, 0), "a whole number",
					 tree_number(tree) ? "negative or fractional"
									   : span_kind_name(tree_kind(tree)));
	return count;
}

/*
 * Reads what a schema says of arrays.  A tuple is spelled "prefixItems" and then "items", or in
 * older drafts of JSON Schema, "items" and then "additionalItems".
 */
static void
read_array_keywords(Expansion *expansion, Schema *schema)
{
	List *prefix = read_group(expansion, schema, "prefixItems", SPAN_ARRAY);
	Schema *additional = read_single(expansion, schema, "additionalItems");

	if (tree_kind(tree_member(schema->tree, "items")) == SPAN_ARRAY)
		schema->tuple = read_group(expansion, schema, "items", SPAN_ARRAY);
	else
		schema->rest = read_single(expansion, schema, "items");
	if (tree_member(schema->tree, "prefixItems"))
		schema->tuple = prefix;
	if (schema->rest == NULL)
		schema->rest = additional;

	schema->unevaluated_rest = read_single(expansion, schema, "unevaluatedItems");
	schema->min_items = read_count(schema, "minItems", 0);
	schema->max_items = read_count(schema, "maxItems", NO_MAXIMUM);
}

/* Reads the keywords that combine schemas: allOf, oneOf, anyOf, and if with then and else. */
static void
read_branches(Expansion *expansion, Schema *schema)
{
	Schema *condition = read_single(expansion, schema, "if");
	Schema *then = read_single(expansion, schema, "then");
	Schema *otherwise = read_single(expansion, schema, "else");
	bool has_both_outcomes = then != NULL && otherwise != NULL;

	schema->all_of = read_group(expansion, schema, "allOf", SPAN_ARRAY);
	schema->one_of = read_group(expansion, schema, "oneOf", SPAN_ARRAY);
	schema->any_of = read_group(expansion, schema, "anyOf", SPAN_ARRAY);
	if (condition != NULL && has_both_outcomes)
		schema->outcomes = lappend(lappend(NIL, then), otherwise);
}

/* Resolves the URL in a keyword against the schema's base.  Raises an error if it cannot. */
static char *
resolve(Expansion *expansion, const Schema *schema, const char *keyword, const char *reference)
{
	int64 bytes = (int64) (strlen(schema->base) + strlen(reference));
	char *uri;

	budget_spend(expansion->budget, URL_COPIES * (2 + bytes / BUDGET_BYTES_PER_STEP));
	uri = url_resolve(schema->base, reference);
	if (uri == NULL)
		place_reject(place_make(schema->place, keyword, 0),
					 psprintf("a URL that resolves under \"%s\"", schema->base),
					 psprintf("\"%s\"", reference));
	return uri;
}

/* The one RefTarget of a URI.  A new one has no schema yet. */
static RefTarget *
target_named(Expansion *expansion, const char *uri)
{
	RefTarget *target = name_map_get(expansion->targets, uri);

	if (target == NULL)
	{
		target = budget_alloc(expansion->budget, sizeof(RefTarget));
		name_map_put(expansion->targets, uri, target);
	}
	return target;
}

/* Records that a URI names this schema.  Two of one name are an error only if it is referred to. */
static void
add_name(Expansion *expansion, const char *uri, Schema *schema)
{
	RefTarget *target = target_named(expansion, uri);

	if (target->schema && target->schema != schema)
		target->is_ambiguous = true;
	target->schema = schema;
}

/* Reads the keywords with which a schema names itself or another, and settles its base. */
static void
read_names(Expansion *expansion, Schema *schema)
{
	static const char *const anchors[] = {"$anchor", "$dynamicAnchor"};
	const char *id = tree_string(read_keyword(schema, "$id", SPAN_STRING));

	if (id)
	{
		char *uri = resolve(expansion, schema, "$id", id);

		schema->base = url_without_fragment(uri);
		add_name(expansion, uri, schema);
	}
	if (schema->tree == expansion->bundle->root)
		add_name(expansion, schema->base, schema);

	for (size_t i = 0; i < lengthof(anchors); i++)
	{
		const char *anchor = tree_string(read_keyword(schema, anchors[i], SPAN_STRING));

		if (anchor)
			add_name(expansion, resolve(expansion, schema, anchors[i], psprintf("#%s", anchor)),
					 schema);
	}
	schema->ref = tree_string(read_keyword(schema, "$ref", SPAN_STRING));
}

/* Reads a schema and all those inside it.  "base" is the URI that applies around it. */
static Schema *
read_schema(Expansion *expansion, Tree *tree, const Place *place, const char *base)
{
	Schema *schema = tree_annotation(tree);

	if (schema)
		return schema;

	check_stack_depth();
	if (tree == expansion->bundle->write_schema ||
		tree == expansion->bundle->relaxed_write_schema)
		place = place_make(NULL, "writeSchema", 0);
	if (tree_kind(tree) != SPAN_OBJECT && tree_kind(tree) != SPAN_BOOLEAN)
		place_reject(place, "a schema", span_kind_name(tree_kind(tree)));

	budget_spend(expansion->budget, STEPS_PER_SCHEMA);
	schema = budget_alloc(expansion->budget, sizeof(Schema));
	tree_annotate(tree, schema);
	schema->tree = tree;
	schema->place = place;
	schema->base = base;
	read_names(expansion, schema);

	if (tree_kind(tree) == SPAN_OBJECT || tree_is_true(tree))
		schema->types = read_types(schema);
	schema->values = read_values(expansion, schema);
	schema->default_value = read_value(expansion, schema, "default");
	schema->properties = read_group(expansion, schema, "properties", SPAN_OBJECT);
	schema->patterns = read_group(expansion, schema, "patternProperties", SPAN_OBJECT);
	schema->required = read_required(expansion, schema);
	schema->extra = read_single(expansion, schema, "additionalProperties");
	schema->unevaluated_extra = read_single(expansion, schema, "unevaluatedProperties");
	read_array_keywords(expansion, schema);
	read_branches(expansion, schema);

	/* These add no fields, but a reference may name a schema inside them. */
	read_group(expansion, schema, "$defs", SPAN_OBJECT);
	read_group(expansion, schema, "definitions", SPAN_OBJECT);
	read_group(expansion, schema, "dependentSchemas", SPAN_OBJECT);
	read_single(expansion, schema, "not");
	read_single(expansion, schema, "contains");
	read_single(expansion, schema, "propertyNames");
	return schema;
}

/* The schema that a JSON pointer leads to from another, or NULL. */
static Schema *
follow_pointer(Expansion *expansion, const Schema *from, const char *pointer)
{
	Tree *tree = from->tree;
	const Place *place = from->place;
	const char *base = from->base;
	char *token;

	while ((token = pointer_next_token(&pointer)) != NULL)
	{
		const Schema *passed;

		budget_spend(expansion->budget, 2);
		if (tree_kind(tree) == SPAN_ARRAY)
			tree = tree_element(tree, pointer_index(token));
		else
			tree = tree_member(tree, token);
		if (tree == NULL)
			return NULL;

		passed = tree_annotation(tree);
		if (passed != NULL)
		{
			place = passed->place;
			base = passed->base;
		}
		else
			place = place_make(place, token, 0);
	}
	return read_schema(expansion, tree, place, base);
}

/* What a schema's $ref resolves to.  Raises an error unless that is exactly one schema. */
static RefTarget *
follow_reference(Expansion *expansion, Schema *schema)
{
	char *uri;
	char *fragment;
	RefTarget *target;

	if (schema->target)
		return schema->target;

	uri = resolve(expansion, schema, "$ref", schema->ref);
	fragment = url_decoded_fragment(uri);
	target = target_named(expansion, uri);
	if (target->schema == NULL && fragment[0] == '/')
	{
		RefTarget *resource = target_named(expansion, url_without_fragment(uri));

		target->is_ambiguous = resource->is_ambiguous;
		if (resource->schema)
			target->schema = follow_pointer(expansion, resource->schema, fragment);
	}
	pfree(fragment);

	if (target->schema == NULL || target->is_ambiguous)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s must name one schema, but names %s",
							   place_describe(place_make(schema->place, "$ref", 0)),
							   target->is_ambiguous ? "several" : "none"),
						errdetail("The reference resolves to \"%s\".", uri)));
	schema->target = target;
	return target;
}

/* The shape of each schema in a list, as children with the schemas' names. */
static Children
expand_group(Expansion *expansion, const List *group)
{
	Children children = children_make(expansion->budget, list_length(group));

	foreach_ptr(Schema, schema, group)
		children_add(&children, schema->name, expand(expansion, schema));
	return children;
}

/* The shape that a schema's own keywords describe, before any other schema applies. */
static const Shape *
expand_own(Expansion *expansion, const Schema *schema)
{
	Budget *budget = expansion->budget;
	ObjectPart object;
	ArrayPart array = {.min_items = schema->min_items, .max_items = schema->max_items};

	object.patterns = expand_group(expansion, schema->patterns);
	object.extra = expand(expansion, schema->extra);
	object.names = expand_group(expansion, schema->properties);
	array.tuple = expand_group(expansion, schema->tuple);
	array.rest = expand(expansion, schema->rest);
	return shape_make(budget, (Shape){schema->types, schema->values,
									  object_part_make(budget, object, schema->required),
									  array_part_make(budget, array), schema->default_value});
}

/*
 * The shape of the schema that $ref names.  A recursive reference gives the blank shape.  It
 * counts as recursive when the same URI comes round again, rather than the same schema.
 */
static const Shape *
expand_reference(Expansion *expansion, Schema *schema)
{
	RefTarget *target = follow_reference(expansion, schema);
	const Shape *shape;

	if (target->is_expanding)
		return &blank_shape;

	target->is_expanding = true;
	shape = expand(expansion, target->schema);
	target->is_expanding = false;
	return shape;
}

/* Narrows a shape to what at least one of the branches allows.  With no branches, it stays. */
static const Shape *
intersect_alternatives(Expansion *expansion, const Shape *shape, const List *branches)
{
	const Shape *any_branch = NULL;

	for (int i = 0; i < list_length(branches); i++)
	{
		const Shape *branch = expand(expansion, list_nth(branches, i));

		any_branch = any_branch ? shape_union(expansion->budget, any_branch, branch) : branch;
	}
	return shape_intersect(expansion->budget, shape, any_branch);
}

/* Applies unevaluatedProperties: a copy of the shape with "extra" for each undescribed name. */
static const Shape *
with_extra(Budget *budget, const Shape *shape, const Shape *extra)
{
	Children names = shape->object->names;
	ObjectPart *object = budget_alloc(budget, sizeof(ObjectPart));

	*object = (ObjectPart){children_make(budget, names.count), shape->object->patterns, extra};
	for (int i = 0; i < names.count; i++)
	{
		const Child *old = &names.items[i];
		Child *child = children_add(&object->names, old->name, old->shape ? old->shape : extra);

		child->is_required = old->is_required;
	}
	return shape_make(budget, (Shape){shape->types, shape->values, object, shape->array,
									  shape->default_value});
}

/* Applies unevaluatedItems: a copy of the shape with "rest" for the items past its tuple. */
static const Shape *
with_rest(Budget *budget, const Shape *shape, const Shape *rest)
{
	ArrayPart *array = budget_alloc(budget, sizeof(ArrayPart));

	*array = *shape->array;
	array->rest = rest;
	return shape_make(budget, (Shape){shape->types, shape->values, shape->object, array,
									  shape->default_value});
}

/* The shape of a schema, unset if there is none. */
static const Shape *
expand(Expansion *expansion, Schema *schema)
{
	Budget *budget = expansion->budget;
	const Shape *shape;

	if (schema == NULL)
		return NULL;

	check_stack_depth();
	if (++expansion->depth > MAX_EXPANSION_DEPTH)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("schema expands to more than %d levels", MAX_EXPANSION_DEPTH)));

	shape = expand_own(expansion, schema);
	if (schema->ref)
		shape = shape_intersect(budget, shape, expand_reference(expansion, schema));
	for (int i = 0; i < list_length(schema->all_of); i++)
		shape = shape_intersect(budget, shape, expand(expansion, list_nth(schema->all_of, i)));
	shape = intersect_alternatives(expansion, shape, schema->one_of);
	shape = intersect_alternatives(expansion, shape, schema->any_of);
	shape = intersect_alternatives(expansion, shape, schema->outcomes);

	if (schema->unevaluated_extra && shape->object->extra == NULL)
		shape = with_extra(budget, shape, expand(expansion, schema->unevaluated_extra));
	if (schema->unevaluated_rest && shape->array->rest == NULL)
		shape = with_rest(budget, shape, expand(expansion, schema->unevaluated_rest));

	expansion->depth--;
	return shape;
}

/* The shape of a bundle's root schema.  Raises an error if a schema is malformed or too costly. */
const Shape *
schema_expand(Budget *budget, const Bundle *bundle)
{
	Expansion expansion = {budget, bundle, name_map_create(), name_map_create(), 0};
	Schema *root =
		read_schema(&expansion, bundle->root, place_make(NULL, bundle->member, 0), FIRST_BASE);

	if (bundle->uses_inference && name_map_get(expansion.targets, INFERRED_SCHEMA_URI) == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("/readSchema in the collection refers to %s, but does not hold it",
						INFERRED_SCHEMA_URI),
				 errhint("Use the model as it was published, which has the inferred "
						 "schema among its definitions.")));
	return expand(&expansion, root);
}
