/*
 * shape.c
 *		Operations on shapes: meet for schemas that all apply, join for alternatives, and
 *		following a JSON pointer.
 *
 * These are Flow's operations rather than those of logic.  Meet is not associative, and even
 * meeting the blank shape has an effect, so no step here may be skipped or reordered.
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

Children
children_make(Budget *budget, int capacity)
{
	return (Children){0, capacity ? budget_alloc(budget, capacity * sizeof(Child)) : NULL};
}

Child *
children_add(Children *children, const char *name, const Shape *shape)
{
	Assert(children->items != NULL);
	children->items[children->count] = (Child){name, shape};
	return &children->items[children->count++];
}

/* Moves a pair, zeroed at first, to the next name that either side lists. */
static bool
children_pair(Budget *budget, Children left, Children right, ChildPair *pair)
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
	budget_spend_bytes(budget, strlen(pair->name));
	return true;
}

/* The child may be NULL. */
static bool
is_required(const Child *child)
{
	return child != NULL && child->is_required;
}

/* Makes a shape whose types and values have been narrowed to agree. */
const Shape *
shape_make(Budget *budget, Shape shape)
{
	/* Most shapes are no more than their types, and one of each is enough. */
	static Shape plain[TYPE_ANY + 1];
	bool has_parts = shape.object != &empty_object_part || shape.array != &empty_array_part;
	bool is_plain = !has_parts && !shape.values && !shape.default_value;
	Shape *made = is_plain ? &plain[shape.types] : palloc(sizeof(Shape));

	budget_spend(budget, 1);
	*made = shape;
	made->values = values_common(budget, shape.values, NULL, shape.types);
	made->types &= values_types(made->values);
	return made;
}

/* Meets a shape, which may be unset, with each pattern that matches the name. */
static const Shape *
shape_meet_patterns(Budget *budget, const Shape *shape, const ObjectPart *object,
					const char *name)
{
	for (int i = 0; i < object->patterns.count; i++)
	{
		const Child *pattern = &object->patterns.items[i];

		if (pattern_matches(budget, pattern->name, name))
			shape = shape_meet(budget, shape, pattern->shape);
	}
	return shape;
}

/* What an object says of a name, if anything.  "listed" is its entry for it, or NULL. */
static const Shape *
shape_of_name(Budget *budget, const ObjectPart *object, const Child *listed, const char *name)
{
	const Shape *shape;

	/* A name is bare only where no pattern and no extra applies. */
	if (listed)
		return listed->shape;

	shape = shape_meet_patterns(budget, NULL, object, name);
	return shape ? shape : object->extra;
}

static const Shape *
shape_of_index(const ArrayPart *array, int64 index)
{
	return index < array->tuple.count ? array->tuple.items[index].shape : array->rest;
}

/* What one schema's own keywords say of an object. */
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
		const Shape *shape =
			pair.left ? shape_meet_patterns(budget, pair.left->shape, object, pair.name)
					  : shape_of_name(budget, object, NULL, pair.name);
		Child *child = children_add(&object->names, pair.name, shape);

		child->is_required = pair.right != NULL;
	}
	return object;
}

const ArrayPart *
array_part_make(Budget *budget, ArrayPart declared)
{
	ArrayPart *array;

	if (declared.tuple.count == 0 && !declared.rest && declared.min_items == 0 &&
		declared.max_items == NO_MAXIMUM)
		return &empty_array_part;

	array = budget_alloc(budget, sizeof(ArrayPart));
	*array = declared;
	return array;
}

static const ObjectPart *
meet_objects(Budget *budget, const ObjectPart *left, const ObjectPart *right)
{
	ObjectPart *object;

	if (left == &empty_object_part || right == &empty_object_part)
		return left == &empty_object_part ? right : left;

	object = budget_alloc(budget, sizeof(ObjectPart));
	object->names = children_make(budget, left->names.count + right->names.count);
	for (ChildPair pair = {0}; children_pair(budget, left->names, right->names, &pair);)
	{
		const Shape *a = shape_of_name(budget, left, pair.left, pair.name);
		const Shape *b = shape_of_name(budget, right, pair.right, pair.name);
		Child *child = children_add(&object->names, pair.name, shape_meet(budget, a, b));

		child->is_required = is_required(pair.left) || is_required(pair.right);
	}

	object->patterns = children_make(budget, left->patterns.count + right->patterns.count);
	for (ChildPair pair = {0}; children_pair(budget, left->patterns, right->patterns, &pair);)
		children_add(&object->patterns, pair.name,
					 shape_meet(budget, pair.left ? pair.left->shape : NULL,
								pair.right ? pair.right->shape : NULL));

	object->extra = shape_meet(budget, left->extra, right->extra);
	return object;
}

static const ArrayPart *
meet_arrays(Budget *budget, const ArrayPart *left, const ArrayPart *right)
{
	int length = Max(left->tuple.count, right->tuple.count);
	ArrayPart *array;

	if (left == &empty_array_part || right == &empty_array_part)
		return left == &empty_array_part ? right : left;

	array = budget_alloc(budget, sizeof(ArrayPart));
	array->tuple = children_make(budget, length);
	for (int i = 0; i < length; i++)
		children_add(&array->tuple, NULL,
					 shape_meet(budget, shape_of_index(left, i), shape_of_index(right, i)));

	array->rest = shape_meet(budget, left->rest, right->rest);
	array->min_items = Max(left->min_items, right->min_items);
	if (left->max_items == NO_MAXIMUM || right->max_items == NO_MAXIMUM)
		array->max_items = Max(left->max_items, right->max_items);
	else
		array->max_items = Min(left->max_items, right->max_items);
	return array;
}

/* The first of two defaults that has one of the types. */
static const Values *
meet_defaults(const Values *left, const Values *right, Types types)
{
	if (left != NULL && (values_types(left) & types))
		return left;
	if (right != NULL && (values_types(right) & types))
		return right;
	return NULL;
}

/* The meet of two shapes.  If one is unset, the other is returned as it is. */
const Shape *
shape_meet(Budget *budget, const Shape *left, const Shape *right)
{
	Shape shape = blank_shape;

	if (left == NULL || right == NULL)
		return left ? left : right;

	check_stack_depth();
	shape.types = left->types & right->types;
	shape.values = values_common(budget, left->values, right->values, shape.types);
	shape.default_value = meet_defaults(left->default_value, right->default_value,
										shape.types & values_types(shape.values));
	if (shape.types & TYPE_OBJECT)
		shape.object = meet_objects(budget, left->object, right->object);
	if (shape.types & TYPE_ARRAY)
		shape.array = meet_arrays(budget, left->array, right->array);
	return shape_make(budget, shape);
}

/* Keeps a child if both sides describe it.  The side that lists it goes first. */
static Child *
join_child(Budget *budget, Children *children, const char *name, bool left_lists,
		   const Shape *left, const Shape *right)
{
	if (left == NULL || right == NULL)
		return NULL;
	return children_add(children, name,
						left_lists ? shape_join(budget, left, right)
								   : shape_join(budget, right, left));
}

static const ObjectPart *
join_objects(Budget *budget, const ObjectPart *left, const ObjectPart *right)
{
	ObjectPart *object = budget_alloc(budget, sizeof(ObjectPart));

	object->names = children_make(budget, left->names.count + right->names.count);
	for (ChildPair pair = {0}; children_pair(budget, left->names, right->names, &pair);)
	{
		Child *child;

		/* A bare name is dropped whatever the other side's patterns would say. */
		if ((pair.left && !pair.left->shape) || (pair.right && !pair.right->shape))
			continue;
		child = join_child(budget, &object->names, pair.name, pair.left != NULL,
						   shape_of_name(budget, left, pair.left, pair.name),
						   shape_of_name(budget, right, pair.right, pair.name));
		if (child != NULL)
			child->is_required = is_required(pair.left) && is_required(pair.right);
	}

	object->patterns = children_make(budget, left->patterns.count + right->patterns.count);
	for (ChildPair pair = {0}; children_pair(budget, left->patterns, right->patterns, &pair);)
		join_child(budget, &object->patterns, pair.name, pair.left != NULL,
				   pair.left ? pair.left->shape : left->extra,
				   pair.right ? pair.right->shape : right->extra);

	object->extra = shape_join(budget, left->extra, right->extra);
	return object;
}

static const ArrayPart *
join_arrays(Budget *budget, const ArrayPart *left, const ArrayPart *right)
{
	int length = Max(left->tuple.count, right->tuple.count);
	ArrayPart *array = budget_alloc(budget, sizeof(ArrayPart));

	array->tuple = children_make(budget, length);
	for (int i = 0; i < length; i++)
		join_child(budget, &array->tuple, NULL, i < left->tuple.count, shape_of_index(left, i),
				   shape_of_index(right, i));

	array->rest = shape_join(budget, left->rest, right->rest);
	array->min_items = Min(left->min_items, right->min_items);
	if (left->max_items == NO_MAXIMUM || right->max_items == NO_MAXIMUM)
		array->max_items = NO_MAXIMUM;
	else
		array->max_items = Max(left->max_items, right->max_items);
	return array;
}

/* A default stays only if both sides have the same. */
static const Values *
join_defaults(Budget *budget, const Values *left, const Values *right)
{
	if (left == NULL || right == NULL)
		return NULL;
	return values_types(values_common(budget, left, right, TYPE_ANY)) != 0 ? left : NULL;
}

/* The join of two shapes, which is unset if either is. */
const Shape *
shape_join(Budget *budget, const Shape *left, const Shape *right)
{
	Shape shape;

	if (left == NULL || right == NULL)
		return NULL;
	if (left->types == 0 || right->types == 0)
		return left->types == 0 ? right : left;

	check_stack_depth();
	shape.types = left->types | right->types;
	shape.values = values_union(budget, left->values, right->values);
	shape.default_value = join_defaults(budget, left->default_value, right->default_value);

	if (left->types & right->types & TYPE_OBJECT)
		shape.object = join_objects(budget, left->object, right->object);
	else
		shape.object = (right->types & TYPE_OBJECT) ? right->object : left->object;

	if (left->types & right->types & TYPE_ARRAY)
		shape.array = join_arrays(budget, left->array, right->array);
	else
		shape.array = (right->types & TYPE_ARRAY) ? right->array : left->array;
	return shape_make(budget, shape);
}

bool
shape_must_have_index(const Shape *shape, int64 index)
{
	return shape->types == TYPE_ARRAY && index < shape->array->min_items;
}

/* "required" says nothing of a value that is no object.  The child may be NULL. */
bool
shape_must_have_name(const Shape *shape, const Child *child)
{
	return shape->types == TYPE_OBJECT && is_required(child);
}

/* What connectors ask of a key.  Any default will do for them, even null. */
bool
shape_is_never_null(const Shape *shape, Existence existence)
{
	if (shape->default_value != NULL)
		return true;
	return existence == LOCATION_CERTAIN && shape->types != 0 && !(shape->types & TYPE_NULL);
}

bool
shape_may_have_index(const Shape *shape, int64 index)
{
	const ArrayPart *array = shape->array;

	/* Flow trusts the minimum even where the maximum contradicts it. */
	if (shape_must_have_index(shape, index))
		return true;
	return (shape->types & TYPE_ARRAY) &&
		   (array->max_items == NO_MAXIMUM || index < array->max_items);
}

static Existence
locate_index(const Shape *shape, int64 index, const Shape **child)
{
	const ArrayPart *array = shape->array;

	*child = shape_of_index(array, index);
	if (!shape_may_have_index(shape, index))
		return LOCATION_IMPOSSIBLE;
	if (shape_must_have_index(shape, index))
		return LOCATION_CERTAIN;
	return *child || array->max_items != NO_MAXIMUM ? LOCATION_KNOWN : LOCATION_UNKNOWN;
}

static int
compare_name_with_child(const void *name, const void *child)
{
	return strcmp(name, ((const Child *) child)->name);
}

static Existence
locate_name(Budget *budget, const Shape *shape, const char *name, const Shape **child)
{
	const ObjectPart *object = shape->object;
	const Child *found = NULL;

	if (object->names.count > 0)
		found = bsearch(name, object->names.items, object->names.count, sizeof(Child),
						compare_name_with_child);

	/* Here, unlike in a meet, only the first pattern that matches counts. */
	for (int i = 0; found == NULL && i < object->patterns.count; i++)
	{
		if (pattern_matches(budget, object->patterns.items[i].name, name))
			found = &object->patterns.items[i];
	}
	*child = found ? found->shape : object->extra;
	if (shape_must_have_name(shape, found))
		return LOCATION_CERTAIN;
	return found || *child ? LOCATION_KNOWN : LOCATION_UNKNOWN;
}

/* Also gives the location's shape, which is blank if the schema does not describe it. */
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
		existence = Max(existence, step);
		shape = child ? child : &blank_shape;
	}
	*found = shape;
	return shape->types == 0 ? LOCATION_IMPOSSIBLE : existence;
}
