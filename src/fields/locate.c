/*
 * locate.c
 *		Following a JSON pointer through a shape, to learn whether its location can exist.
 */
#include "postgres.h"

#include "fields/pattern.h"
#include "fields/shape.h"

bool
shape_may_have_index(const Shape *shape, int64 index)
{
	const ArrayPart *array = shape->array;

	/* Flow trusts the minimum even where the maximum contradicts it. */
	if (shape->types == TYPE_ARRAY && index < array->min_items)
		return true;
	return (shape->types & TYPE_ARRAY) &&
		   (array->max_items == NO_MAXIMUM || index < array->max_items);
}

static Existence
locate_index(const Shape *shape, int64 index, const Shape **child)
{
	const ArrayPart *array = shape->array;
	bool must_exist = shape->types == TYPE_ARRAY && index < array->min_items;

	*child = shape_of_index(array, index);
	if (!shape_may_have_index(shape, index))
		return LOCATION_IMPOSSIBLE;
	return must_exist || *child || array->max_items != NO_MAXIMUM ? LOCATION_KNOWN
																  : LOCATION_UNKNOWN;
}

static int
compare_name_with_child(const void *name, const void *child)
{
	return strcmp(name, ((const Child *) child)->name);
}

static Existence
locate_name(Work *work, const ObjectPart *object, const char *name, const Shape **child)
{
	const Child *found = NULL;

	if (object->names.count > 0)
		found = bsearch(name, object->names.items, object->names.count, sizeof(Child),
						compare_name_with_child);

	/* Here, unlike in a meet, only the first pattern that matches counts. */
	for (int i = 0; found == NULL && i < object->patterns.count; i++)
	{
		if (pattern_matches(work, object->patterns.items[i].name, name))
			found = &object->patterns.items[i];
	}
	*child = found ? found->shape : object->extra;
	return found || *child ? LOCATION_KNOWN : LOCATION_UNKNOWN;
}

/* Also gives the types that the location may have: none, if it is impossible. */
Existence
shape_locate(Work *work, const Shape *root, const char *pointer, Types *types)
{
	const Shape *shape = root;
	Existence existence = LOCATION_KNOWN;
	char *token;

	while (existence != LOCATION_IMPOSSIBLE && (token = pointer_next_token(&pointer)) != NULL)
	{
		int64 index = pointer_index(token);
		Existence step = LOCATION_IMPOSSIBLE;
		const Shape *child = NULL;

		work_spend_on_text(work, token);
		if (index >= 0 && (shape->types & TYPE_ARRAY))
			step = locate_index(shape, index, &child);
		else if (shape->types & TYPE_OBJECT)
			step = locate_name(work, shape->object, token, &child);
		existence = Max(existence, step);
		shape = child ? child : &blank_shape;
	}
	*types = existence == LOCATION_IMPOSSIBLE ? 0 : shape->types;
	return *types == 0 ? LOCATION_IMPOSSIBLE : existence;
}
