/*
 * expand.c
 *		Building the shape of a schema, by applying its keywords in Flow's order.
 *
 * The result depends on which references are being expanded around a schema, so it cannot be
 * remembered from one use to the next.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fields/shape.h"

#define MAX_EXPANSION_DEPTH 1000

typedef struct Expansion
{
	Work *work;
	SchemaIndex index;
	int depth;
} Expansion;

static const Shape *expand(Expansion *expansion, Schema *schema);

static int
group_size(const Subschemas *group)
{
	return group ? group->count : 0;
}

static Children
expand_group(Expansion *expansion, const Subschemas *group)
{
	Children children = children_make(expansion->work, group_size(group));

	for (int i = 0; group && i < group->count; i++)
		children_add(&children, group->items[i].name,
					 expand(expansion, group->items[i].schema));
	return children;
}

static const ObjectPart *
expand_object(Expansion *expansion, const Schema *schema)
{
	Work *work = expansion->work;
	ObjectPart *object;
	Children declared;
	Children required;

	if (!schema->properties && !schema->patterns && !schema->required && !schema->extra)
		return &empty_object_part;

	object = work_alloc(work, sizeof(ObjectPart));
	object->patterns = expand_group(expansion, schema->patterns);
	object->extra = expand(expansion, schema->extra);

	declared = expand_group(expansion, schema->properties);
	required = expand_group(expansion, schema->required);
	object->names = children_make(work, declared.count + required.count);
	for (ChildPair pair = {0}; children_pair(work, declared, required, &pair);)
		children_add(&object->names, pair.name,
					 pair.left ? shape_meet_patterns(work, pair.left->shape, object, pair.name)
							   : shape_of_name(work, object, NULL, pair.name));
	return object;
}

static const ArrayPart *
expand_array(Expansion *expansion, const Schema *schema)
{
	ArrayPart *array;

	if (!schema->tuple && !schema->rest && schema->min_items == 0 &&
		schema->max_items == NO_MAXIMUM)
		return &empty_array_part;

	array = work_alloc(expansion->work, sizeof(ArrayPart));
	array->tuple = expand_group(expansion, schema->tuple);
	array->rest = expand(expansion, schema->rest);
	array->min_items = schema->min_items;
	array->max_items = schema->max_items;
	return array;
}

/* Recursion ends where a URI, rather than a schema, comes round again. */
static const Shape *
expand_reference(Expansion *expansion, Schema *schema)
{
	Target *target = reference_follow(&expansion->index, schema);
	const Shape *shape;

	if (target->is_expanding)
		return &blank_shape;

	target->is_expanding = true;
	shape = expand(expansion, target->schema);
	target->is_expanding = false;
	return shape;
}

static const Shape *
meet_alternatives(Expansion *expansion, const Shape *shape, const Subschemas *branches)
{
	const Shape *joined = NULL;

	for (int i = 0; i < group_size(branches); i++)
	{
		const Shape *branch = expand(expansion, branches->items[i].schema);

		joined = joined ? shape_join(expansion->work, joined, branch) : branch;
	}
	return shape_meet(expansion->work, shape, joined);
}

static const Shape *
with_extra(Work *work, const Shape *shape, const Shape *extra)
{
	Children names = shape->object->names;
	ObjectPart *object = work_alloc(work, sizeof(ObjectPart));

	*object = (ObjectPart){children_make(work, names.count), shape->object->patterns, extra};
	for (int i = 0; i < names.count; i++)
		children_add(&object->names, names.items[i].name,
					 names.items[i].shape ? names.items[i].shape : extra);
	return shape_make(work, (Shape){shape->types, shape->values, object, shape->array});
}

static const Shape *
with_rest(Work *work, const Shape *shape, const Shape *rest)
{
	ArrayPart *array = work_alloc(work, sizeof(ArrayPart));

	*array = *shape->array;
	array->rest = rest;
	return shape_make(work, (Shape){shape->types, shape->values, shape->object, array});
}

/* The shape of a schema, unset if there is none. */
static const Shape *
expand(Expansion *expansion, Schema *schema)
{
	Work *work = expansion->work;
	const Shape *shape;
	Shape own;

	if (schema == NULL)
		return NULL;

	check_stack_depth();
	if (++expansion->depth > MAX_EXPANSION_DEPTH)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("schema expands to more than %d levels", MAX_EXPANSION_DEPTH)));

	own.types = schema->types;
	own.values = schema->values;
	own.object = expand_object(expansion, schema);
	own.array = expand_array(expansion, schema);
	shape = shape_make(work, own);

	if (schema->ref)
		shape = shape_meet(work, shape, expand_reference(expansion, schema));
	for (int i = 0; i < group_size(schema->all_of); i++)
		shape = shape_meet(work, shape, expand(expansion, schema->all_of->items[i].schema));
	shape = meet_alternatives(expansion, shape, schema->one_of);
	shape = meet_alternatives(expansion, shape, schema->any_of);
	shape = meet_alternatives(expansion, shape, schema->outcomes);

	if (schema->unevaluated_extra && shape->object->extra == NULL)
		shape = with_extra(work, shape, expand(expansion, schema->unevaluated_extra));
	if (schema->unevaluated_rest && shape->array->rest == NULL)
		shape = with_rest(work, shape, expand(expansion, schema->unevaluated_rest));

	expansion->depth--;
	return shape;
}

const Shape *
shape_of_bundle(Work *work, const Bundle *bundle)
{
	Expansion expansion = {.work = work};

	return expand(&expansion, schema_read_bundle(&expansion.index, work, bundle));
}
