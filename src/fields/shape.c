/*
 * shape.c
 *		Combining shapes: meet for schemas that all apply, join for alternatives.
 *
 * These are Flow's operations rather than those of logic.  Meet is not associative, and even
 * meeting the blank shape has an effect, so no step here may be skipped or reordered.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fields/pattern.h"
#include "fields/shape.h"

const ObjectPart empty_object_part = {0};
const ArrayPart empty_array_part = {.max_items = NO_MAXIMUM};
const Shape blank_shape = {TYPE_ANY, NULL, &empty_object_part, &empty_array_part};

Children
children_make(Work *work, int capacity)
{
	return (Children){0, capacity ? work_alloc(work, capacity * sizeof(Child)) : NULL};
}

void
children_add(Children *children, const char *name, const Shape *shape)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the caller made room */
	children->items[children->count++] = (Child){name, shape};
}

/* Moves a pair, zeroed at first, to the next name that either side lists. */
bool
children_pair(Work *work, Children left, Children right, ChildPair *pair)
{
	const Child *a = pair->next_left < left.count ? &left.items[pair->next_left] : NULL;
	const Child *b = pair->next_right < right.count ? &right.items[pair->next_right] : NULL;
	int order;

	if (a == NULL && b == NULL)
		return false;

	order = a && b ? strcmp(a->name, b->name) : (a ? -1 : 1);
	pair->name = order <= 0 ? a->name : b->name;
	pair->left = order <= 0 ? a : NULL;
	pair->right = order >= 0 ? b : NULL;
	pair->next_left += order <= 0;
	pair->next_right += order >= 0;
	work_spend_on_text(work, pair->name);
	return true;
}

/* Most shapes are no more than their types, and one of each is enough. */
static const Shape *
plain_shape(Work *work, Types types)
{
	work_spend(work, 1);
	if (work->plain_shapes == NULL)
		work->plain_shapes = palloc0((TYPE_ANY + 1) * sizeof(Shape *));
	if (work->plain_shapes[types] == NULL)
	{
		Shape *shape = palloc(sizeof(Shape));

		*shape = blank_shape;
		shape->types = types;
		work->plain_shapes[types] = shape;
	}
	return work->plain_shapes[types];
}

/* Makes a shape whose types and values have been narrowed to agree. */
const Shape *
shape_make(Work *work, Shape shape)
{
	Shape *made;

	if (!shape.values && shape.object == &empty_object_part && shape.array == &empty_array_part)
		return plain_shape(work, shape.types);

	made = work_alloc(work, sizeof(Shape));
	*made = shape;
	made->values = values_common(work, shape.values, NULL, shape.types);
	made->types &= values_types(made->values);
	return made;
}

/* Meets a shape, which may be unset, with each pattern that matches the name. */
const Shape *
shape_meet_patterns(Work *work, const Shape *shape, const ObjectPart *object, const char *name)
{
	for (int i = 0; i < object->patterns.count; i++)
	{
		const Child *pattern = &object->patterns.items[i];

		if (pattern_matches(work, pattern->name, name))
			shape = shape_meet(work, shape, pattern->shape);
	}
	return shape;
}

/* What an object says of a name, if anything.  "listed" is its entry for it, or NULL. */
const Shape *
shape_of_name(Work *work, const ObjectPart *object, const Child *listed, const char *name)
{
	const Shape *shape;

	/* A name is bare only where no pattern and no extra applies. */
	if (listed)
		return listed->shape;

	shape = shape_meet_patterns(work, NULL, object, name);
	return shape ? shape : object->extra;
}

const Shape *
shape_of_index(const ArrayPart *array, int64 index)
{
	return index < array->tuple.count ? array->tuple.items[index].shape : array->rest;
}

static const ObjectPart *
meet_objects(Work *work, const ObjectPart *left, const ObjectPart *right)
{
	ObjectPart *object;

	if (left == &empty_object_part || right == &empty_object_part)
		return left == &empty_object_part ? right : left;

	object = work_alloc(work, sizeof(ObjectPart));
	object->names = children_make(work, left->names.count + right->names.count);
	for (ChildPair pair = {0}; children_pair(work, left->names, right->names, &pair);)
	{
		const Shape *a = shape_of_name(work, left, pair.left, pair.name);
		const Shape *b = shape_of_name(work, right, pair.right, pair.name);

		children_add(&object->names, pair.name, shape_meet(work, a, b));
	}

	object->patterns = children_make(work, left->patterns.count + right->patterns.count);
	for (ChildPair pair = {0}; children_pair(work, left->patterns, right->patterns, &pair);)
		children_add(&object->patterns, pair.name,
					 shape_meet(work, pair.left ? pair.left->shape : NULL,
								pair.right ? pair.right->shape : NULL));

	object->extra = shape_meet(work, left->extra, right->extra);
	return object;
}

static const ArrayPart *
meet_arrays(Work *work, const ArrayPart *left, const ArrayPart *right)
{
	int length = Max(left->tuple.count, right->tuple.count);
	ArrayPart *array;

	if (left == &empty_array_part || right == &empty_array_part)
		return left == &empty_array_part ? right : left;

	array = work_alloc(work, sizeof(ArrayPart));
	array->tuple = children_make(work, length);
	for (int i = 0; i < length; i++)
		children_add(&array->tuple, NULL,
					 shape_meet(work, shape_of_index(left, i), shape_of_index(right, i)));

	array->rest = shape_meet(work, left->rest, right->rest);
	array->min_items = Max(left->min_items, right->min_items);
	if (left->max_items == NO_MAXIMUM || right->max_items == NO_MAXIMUM)
		array->max_items = Max(left->max_items, right->max_items);
	else
		array->max_items = Min(left->max_items, right->max_items);
	return array;
}

/* The meet of two shapes.  If one is unset, the other is returned as it is. */
const Shape *
shape_meet(Work *work, const Shape *left, const Shape *right)
{
	Shape shape = blank_shape;

	if (left == NULL || right == NULL)
		return left ? left : right;

	check_stack_depth();
	shape.types = left->types & right->types;
	shape.values = values_common(work, left->values, right->values, shape.types);
	if (shape.types & TYPE_OBJECT)
		shape.object = meet_objects(work, left->object, right->object);
	if (shape.types & TYPE_ARRAY)
		shape.array = meet_arrays(work, left->array, right->array);
	return shape_make(work, shape);
}

/* Keeps a child if both sides describe it.  The side that lists it goes first. */
static void
join_child(Work *work, Children *children, const char *name, bool left_lists, const Shape *left,
		   const Shape *right)
{
	if (left && right)
		children_add(children, name,
					 left_lists ? shape_join(work, left, right)
								: shape_join(work, right, left));
}

static bool
is_bare(const Child *child)
{
	return child && child->shape == NULL;
}

static const ObjectPart *
join_objects(Work *work, const ObjectPart *left, const ObjectPart *right)
{
	ObjectPart *object = work_alloc(work, sizeof(ObjectPart));

	object->names = children_make(work, left->names.count + right->names.count);
	for (ChildPair pair = {0}; children_pair(work, left->names, right->names, &pair);)
	{
		/* A bare name is dropped whatever the other side's patterns would say. */
		if (!is_bare(pair.left) && !is_bare(pair.right))
			join_child(work, &object->names, pair.name, pair.left != NULL,
					   shape_of_name(work, left, pair.left, pair.name),
					   shape_of_name(work, right, pair.right, pair.name));
	}

	object->patterns = children_make(work, left->patterns.count + right->patterns.count);
	for (ChildPair pair = {0}; children_pair(work, left->patterns, right->patterns, &pair);)
		join_child(work, &object->patterns, pair.name, pair.left != NULL,
				   pair.left ? pair.left->shape : left->extra,
				   pair.right ? pair.right->shape : right->extra);

	object->extra = shape_join(work, left->extra, right->extra);
	return object;
}

static const ArrayPart *
join_arrays(Work *work, const ArrayPart *left, const ArrayPart *right)
{
	int length = Max(left->tuple.count, right->tuple.count);
	ArrayPart *array = work_alloc(work, sizeof(ArrayPart));

	array->tuple = children_make(work, length);
	for (int i = 0; i < length; i++)
		join_child(work, &array->tuple, NULL, i < left->tuple.count, shape_of_index(left, i),
				   shape_of_index(right, i));

	array->rest = shape_join(work, left->rest, right->rest);
	array->min_items = Min(left->min_items, right->min_items);
	if (left->max_items == NO_MAXIMUM || right->max_items == NO_MAXIMUM)
		array->max_items = NO_MAXIMUM;
	else
		array->max_items = Max(left->max_items, right->max_items);
	return array;
}

/* The join of two shapes, which is unset if either is. */
const Shape *
shape_join(Work *work, const Shape *left, const Shape *right)
{
	Shape shape;

	if (left == NULL || right == NULL)
		return NULL;
	if (left->types == 0 || right->types == 0)
		return left->types == 0 ? right : left;

	check_stack_depth();
	shape.types = left->types | right->types;
	shape.values = values_union(work, left->values, right->values);

	if (left->types & right->types & TYPE_OBJECT)
		shape.object = join_objects(work, left->object, right->object);
	else
		shape.object = (right->types & TYPE_OBJECT) ? right->object : left->object;

	if (left->types & right->types & TYPE_ARRAY)
		shape.array = join_arrays(work, left->array, right->array);
	else
		shape.array = (right->types & TYPE_ARRAY) ? right->array : left->array;
	return shape_make(work, shape);
}
