/*
 * shape.c
 *		Operations on shapes: the intersection of schemas that all apply, the union of
 *		alternatives, and following a JSON pointer.
 *
 * These are Flow's operations rather than those of logic.  Intersection is not associative, and
 * even one with the blank shape has an effect, so no step here may be skipped or reordered.
 */
#include "postgres.h"

#include "fields/pattern.h"
#include "fields/pointer.h"
#include "fields/shape.h"

/* Walks two sorted lists of children together, one name at a time. */
typedef struct ChildPair
{
	const char *name;
	const Child *left; /* NULL on a side that does not list the name */
	const Child *right;
	int next_left;
	int next_right;
} ChildPair;

static const ObjectPart empty_object_part = {0};
static const ArrayPart empty_array_part = {.max_items = NO_MAXIMUM};
const Shape blank_shape = {TYPE_ANY, NULL, &empty_object_part, &empty_array_part};

/* An empty list with room for so many children.  It never grows. */
Children
children_make(Budget *budget, int capacity)
{
	return (Children){0, capacity ? budget_alloc(budget, capacity * sizeof(Child)) : NULL};
}

/* Appends a child that is not required, and returns it.  The list must have room. */
Child *
children_add(Children *children, const char *name, const Shape *shape)
{
	Assert(children->items != NULL);
	children->items[children->count] = (Child){name, shape};
	return &children->items[children->count++];
}

/* Moves a pair, zeroed at first, to the next name that either side lists.  False at the end. */
static bool
children_pair(Budget *budget, Children left, Children right, ChildPair *pair)
{
	const Child *a = pair->next_left < left.count ? &left.items[pair->next_left] : NULL;
	const Child *b = pair->next_right < right.count ? &right.items[pair->next_right] : NULL;
	int order;

	if (a == NULL && b == NULL)
		return false;

	if (a == NULL)
		order = 1;
	else if (b == NULL)
		order = -1;
	else
		order = strcmp(a->name, b->name);

	pair->left = NULL;
	pair->right = NULL;
	if (order >= 0)
	{
		pair->name = b->name;
		pair->right = b;
		pair->next_right++;
	}
	if (order <= 0)
	{
		pair->name = a->name;
		pair->left = a;
		pair->next_left++;
	}
	budget_spend_bytes(budget, strlen(pair->name));
	return true;
}

/* Is the name required?  The child may be NULL. */
static bool
is_required(const Child *child)
{
	return child != NULL && child->is_required;
}

/* Is the name required, but not described?  The child may be NULL. */
static bool
is_bare(const Child *child)
{
	return child != NULL && child->shape == NULL;
}

/* The shape of a child that may be NULL, or else the other one. */
static const Shape *
child_shape_or(const Child *child, const Shape *otherwise)
{
	return child != NULL ? child->shape : otherwise;
}

/* Makes a shape whose types and values have been narrowed to agree. */
const Shape *
shape_make(Budget *budget, Shape shape)
{
	/* Most shapes are no more than their types, and one of each is enough. */
	static Shape plain[TYPE_ANY + 1];
	bool has_parts = shape.object != &empty_object_part || shape.array != &empty_array_part;
	bool has_values = shape.values != NULL || shape.default_value != NULL;
	bool is_plain = !has_parts && !has_values;
	Shape *made = is_plain ? &plain[shape.types] : palloc(sizeof(Shape));

	budget_spend(budget, 1);
	*made = shape;
	made->values = values_common(budget, shape.values, NULL, shape.types);
	made->types &= values_types(made->values);
	return made;
}

/* Intersects a shape, which may be unset, with that of each pattern that matches the name. */
static const Shape *
intersect_with_patterns(Budget *budget, const Shape *shape, const ObjectPart *object,
						const char *name)
{
	for (int i = 0; i < object->patterns.count; i++)
	{
		const Child *pattern = &object->patterns.items[i];

		if (pattern_matches(budget, pattern->name, name))
			shape = shape_intersect(budget, shape, pattern->shape);
	}
	return shape;
}

/*
 * The shape that an object gives a property, or NULL if it says nothing of it.  "listed" is the
 * object's child of that name, or NULL.
 */
static const Shape *
shape_of_name(Budget *budget, const ObjectPart *object, const Child *listed, const char *name)
{
	const Shape *shape;

	/* A name is bare only where no pattern and no extra applies. */
	if (listed)
		return listed->shape;

	shape = intersect_with_patterns(budget, NULL, object, name);
	return shape ? shape : object->extra;
}

/* The shape that an array gives an item, or NULL if it says nothing of it. */
static const Shape *
shape_of_index(const ArrayPart *array, int64 index)
{
	return index < array->tuple.count ? array->tuple.items[index].shape : array->rest;
}

/*
 * What one schema's own keywords say of an object.  Each declared property is narrowed by the
 * patterns that match it, and the required names are merged in.
 */
const ObjectPart *
object_part_make(Budget *budget, ObjectPart declared, Children required)
{
	ObjectPart *object;

	if (declared.names.count + declared.patterns.count + required.count == 0 && !declared.extra)
		return &empty_object_part;

	object = budget_alloc(budget, sizeof(ObjectPart));
	*object = declared;
	object->names = children_make(budget, declared.names.count + required.count);
	for (ChildPair pair = {0}; children_pair(budget, declared.names, required, &pair);)
	{
		const Shape *shape;
		Child *child;

		if (pair.left != NULL)
			shape = intersect_with_patterns(budget, pair.left->shape, object, pair.name);
		else
			shape = shape_of_name(budget, object, NULL, pair.name);
		child = children_add(&object->names, pair.name, shape);
		child->is_required = pair.right != NULL;
	}
	return object;
}

/* What one schema's own keywords say of an array.  All that say nothing share one part. */
const ArrayPart *
array_part_make(Budget *budget, ArrayPart declared)
{
	bool describes_items = declared.tuple.count != 0 || declared.rest != NULL;
	bool bounds_length = declared.min_items != 0 || declared.max_items != NO_MAXIMUM;
	ArrayPart *array;

	if (!describes_items && !bounds_length)
		return &empty_array_part;

	array = budget_alloc(budget, sizeof(ArrayPart));
	*array = declared;
	return array;
}

/* Has the names and patterns of both sides.  A name is required if either side requires it. */
static const ObjectPart *
intersect_objects(Budget *budget, const ObjectPart *left, const ObjectPart *right)
{
	ObjectPart *object;

	if (left == &empty_object_part)
		return right;
	if (right == &empty_object_part)
		return left;

	object = budget_alloc(budget, sizeof(ObjectPart));
	object->names = children_make(budget, left->names.count + right->names.count);
	for (ChildPair pair = {0}; children_pair(budget, left->names, right->names, &pair);)
	{
		const Shape *a = shape_of_name(budget, left, pair.left, pair.name);
		const Shape *b = shape_of_name(budget, right, pair.right, pair.name);
		Child *child = children_add(&object->names, pair.name, shape_intersect(budget, a, b));

		child->is_required = is_required(pair.left) || is_required(pair.right);
	}

	object->patterns = children_make(budget, left->patterns.count + right->patterns.count);
	for (ChildPair pair = {0}; children_pair(budget, left->patterns, right->patterns, &pair);)
		children_add(&object->patterns, pair.name,
					 shape_intersect(budget, child_shape_or(pair.left, NULL),
									 child_shape_or(pair.right, NULL)));

	object->extra = shape_intersect(budget, left->extra, right->extra);
	return object;
}

/* Has the longer of the two tuples, and the tighter bounds on the length. */
static const ArrayPart *
intersect_arrays(Budget *budget, const ArrayPart *left, const ArrayPart *right)
{
	int length = Max(left->tuple.count, right->tuple.count);
	ArrayPart *array;

	if (left == &empty_array_part)
		return right;
	if (right == &empty_array_part)
		return left;

	array = budget_alloc(budget, sizeof(ArrayPart));
	array->tuple = children_make(budget, length);
	for (int i = 0; i < length; i++)
		children_add(
			&array->tuple, NULL,
			shape_intersect(budget, shape_of_index(left, i), shape_of_index(right, i)));

	array->rest = shape_intersect(budget, left->rest, right->rest);
	array->min_items = Max(left->min_items, right->min_items);
	if (left->max_items == NO_MAXIMUM)
		array->max_items = right->max_items;
	else if (right->max_items == NO_MAXIMUM)
		array->max_items = left->max_items;
	else
		array->max_items = Min(left->max_items, right->max_items);
	return array;
}

/* The first of two defaults that has one of the types, or NULL. */
static const Values *
intersect_defaults(const Values *left, const Values *right, Types types)
{
	if (left != NULL && (values_types(left) & types))
		return left;
	if (right != NULL && (values_types(right) & types))
		return right;
	return NULL;
}

/* What two shapes both allow, as for allOf.  If one is unset, the other is returned as it is. */
const Shape *
shape_intersect(Budget *budget, const Shape *left, const Shape *right)
{
	Shape shape = blank_shape;

	if (left == NULL)
		return right;
	if (right == NULL)
		return left;

	check_stack_depth();
	shape.types = left->types & right->types;
	shape.values = values_common(budget, left->values, right->values, shape.types);
	shape.default_value = intersect_defaults(left->default_value, right->default_value,
											 shape.types & values_types(shape.values));
	if (shape.types & TYPE_OBJECT)
		shape.object = intersect_objects(budget, left->object, right->object);
	if (shape.types & TYPE_ARRAY)
		shape.array = intersect_arrays(budget, left->array, right->array);
	return shape_make(budget, shape);
}

/*
 * Adds the union of two shapes as a child, or returns NULL if either is unset.  The order of
 * the operands matters to Flow, which puts the side that lists the child first.
 */
static Child *
union_child(Budget *budget, Children *children, const char *name, bool left_lists,
			const Shape *left, const Shape *right)
{
	if (left == NULL || right == NULL)
		return NULL;
	if (left_lists)
		return children_add(children, name, shape_union(budget, left, right));
	return children_add(children, name, shape_union(budget, right, left));
}

/* Has the names and patterns that both sides describe.  A name is required if both require it. */
static const ObjectPart *
union_objects(Budget *budget, const ObjectPart *left, const ObjectPart *right)
{
	ObjectPart *object = budget_alloc(budget, sizeof(ObjectPart));

	object->names = children_make(budget, left->names.count + right->names.count);
	for (ChildPair pair = {0}; children_pair(budget, left->names, right->names, &pair);)
	{
		Child *child;

		/* A bare name is dropped whatever the other side's patterns would say. */
		if (is_bare(pair.left) || is_bare(pair.right))
			continue;
		child = union_child(budget, &object->names, pair.name, pair.left != NULL,
							shape_of_name(budget, left, pair.left, pair.name),
							shape_of_name(budget, right, pair.right, pair.name));
		if (child != NULL)
			child->is_required = is_required(pair.left) && is_required(pair.right);
	}

	object->patterns = children_make(budget, left->patterns.count + right->patterns.count);
	for (ChildPair pair = {0}; children_pair(budget, left->patterns, right->patterns, &pair);)
		union_child(budget, &object->patterns, pair.name, pair.left != NULL,
					child_shape_or(pair.left, left->extra),
					child_shape_or(pair.right, right->extra));

	object->extra = shape_union(budget, left->extra, right->extra);
	return object;
}

/* Has as much of a tuple as both sides describe, and the looser bounds on the length. */
static const ArrayPart *
union_arrays(Budget *budget, const ArrayPart *left, const ArrayPart *right)
{
	int length = Max(left->tuple.count, right->tuple.count);
	ArrayPart *array = budget_alloc(budget, sizeof(ArrayPart));

	array->tuple = children_make(budget, length);
	for (int i = 0; i < length; i++)
		union_child(budget, &array->tuple, NULL, i < left->tuple.count, shape_of_index(left, i),
					shape_of_index(right, i));

	array->rest = shape_union(budget, left->rest, right->rest);
	array->min_items = Min(left->min_items, right->min_items);
	if (left->max_items == NO_MAXIMUM || right->max_items == NO_MAXIMUM)
		array->max_items = NO_MAXIMUM;
	else
		array->max_items = Max(left->max_items, right->max_items);
	return array;
}

/* A default stays only if both sides have the same. */
static const Values *
union_defaults(Budget *budget, const Values *left, const Values *right)
{
	if (left == NULL || right == NULL)
		return NULL;
	return values_types(values_common(budget, left, right, TYPE_ANY)) != 0 ? left : NULL;
}

/* What either of two shapes allows, as for anyOf.  The result is unset if either is. */
const Shape *
shape_union(Budget *budget, const Shape *left, const Shape *right)
{
	Shape shape;

	if (left == NULL || right == NULL)
		return NULL;
	if (left->types == 0)
		return right;
	if (right->types == 0)
		return left;

	check_stack_depth();
	shape.types = left->types | right->types;
	shape.values = values_union(budget, left->values, right->values);
	shape.default_value = union_defaults(budget, left->default_value, right->default_value);

	if (left->types & right->types & TYPE_OBJECT)
		shape.object = union_objects(budget, left->object, right->object);
	else
		shape.object = (right->types & TYPE_OBJECT) ? right->object : left->object;

	if (left->types & right->types & TYPE_ARRAY)
		shape.array = union_arrays(budget, left->array, right->array);
	else
		shape.array = (right->types & TYPE_ARRAY) ? right->array : left->array;
	return shape_make(budget, shape);
}

/* Is every value of this shape an array that is long enough to have the index? */
bool
shape_must_have_index(const Shape *shape, int64 index)
{
	return shape->types == TYPE_ARRAY && index < shape->array->min_items;
}

/*
 * Is every value of this shape an object that has the child, which may be NULL?  "required"
 * alone does not say so, since it ignores a value that is no object.
 */
bool
shape_must_have_name(const Shape *shape, const Child *child)
{
	return shape->types == TYPE_OBJECT && is_required(child);
}

/*
 * Does every document have a value other than null at a location, or is there a default?
 * Connectors ask that of a key.  Any default will do for them, even null.
 */
bool
shape_is_never_null(const Shape *shape, Existence existence)
{
	if (shape->default_value != NULL)
		return true;
	if (existence != LOCATION_CERTAIN)
		return false;
	return shape->types != 0 && !(shape->types & TYPE_NULL);
}

/* Can a value of this shape be an array that is long enough to have the index? */
bool
shape_may_have_index(const Shape *shape, int64 index)
{
	const ArrayPart *array = shape->array;

	/* Flow trusts the minimum even where the maximum contradicts it. */
	if (shape_must_have_index(shape, index))
		return true;
	if (!(shape->types & TYPE_ARRAY))
		return false;
	return array->max_items == NO_MAXIMUM || index < array->max_items;
}

/* One step of shape_locate(), into an array.  Sets *child to the item's shape, or NULL. */
static Existence
locate_index(const Shape *shape, int64 index, const Shape **child)
{
	const ArrayPart *array = shape->array;

	*child = shape_of_index(array, index);
	if (!shape_may_have_index(shape, index))
		return LOCATION_IMPOSSIBLE;
	if (shape_must_have_index(shape, index))
		return LOCATION_CERTAIN;
	if (*child != NULL || array->max_items != NO_MAXIMUM)
		return LOCATION_KNOWN;
	return LOCATION_UNKNOWN;
}

static int
compare_name_with_child(const void *name, const void *child)
{
	return strcmp(name, ((const Child *) child)->name);
}

/* One step of shape_locate(), into an object.  Sets *child to the property's shape, or NULL. */
static Existence
locate_name(Budget *budget, const Shape *shape, const char *name, const Shape **child)
{
	const ObjectPart *object = shape->object;
	const Child *found = NULL;

	if (object->names.count > 0)
		found = bsearch(name, object->names.items, object->names.count, sizeof(Child),
						compare_name_with_child);

	/* Here, unlike in an intersection, only the first pattern that matches counts. */
	for (int i = 0; found == NULL && i < object->patterns.count; i++)
	{
		if (pattern_matches(budget, object->patterns.items[i].name, name))
			found = &object->patterns.items[i];
	}
	*child = child_shape_or(found, object->extra);
	if (shape_must_have_name(shape, found))
		return LOCATION_CERTAIN;
	if (found != NULL || *child != NULL)
		return LOCATION_KNOWN;
	return LOCATION_UNKNOWN;
}

/* A location is only as certain as the least certain step on the way to it. */
static Existence
less_certain(Existence a, Existence b)
{
	if (a == LOCATION_IMPOSSIBLE || b == LOCATION_IMPOSSIBLE)
		return LOCATION_IMPOSSIBLE;
	if (a == LOCATION_UNKNOWN || b == LOCATION_UNKNOWN)
		return LOCATION_UNKNOWN;
	if (a == LOCATION_KNOWN || b == LOCATION_KNOWN)
		return LOCATION_KNOWN;
	return LOCATION_CERTAIN;
}

/*
 * Follows a JSON pointer from the root, and says whether documents have that location.  Sets
 * *found to its shape, which is blank if the schema does not describe it.
 */
Existence
shape_locate(Budget *budget, const Shape *root, const char *pointer, const Shape **found)
{
	const Shape *shape = root;
	Existence existence = LOCATION_CERTAIN;
	char *token;

	while (existence != LOCATION_IMPOSSIBLE && (token = pointer_next_token(&pointer)) != NULL)
	{
		int64 index = pointer_index(token);
		Existence step = LOCATION_IMPOSSIBLE;
		const Shape *child = NULL;

		budget_spend_bytes(budget, strlen(token));
		if (index >= 0 && (shape->types & TYPE_ARRAY))
			step = locate_index(shape, index, &child);
		else if (shape->types & TYPE_OBJECT)
			step = locate_name(budget, shape, token, &child);
		existence = less_certain(existence, step);
		shape = child ? child : &blank_shape;
	}
	*found = shape;
	return shape->types == 0 ? LOCATION_IMPOSSIBLE : existence;
}
