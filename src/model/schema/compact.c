/*
 * compact.c
 *		Copying a finished shape out of the memory in which it was built.
 *
 * The copy serves only to locate pointers, so it leaves out the allowed values.  What was
 * shared stays shared, or the copy could be exponentially larger.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/schema/shape.h"

typedef struct Compaction
{
	Work *work;
	MemoryContext destination;
	HTAB *copies;
} Compaction;

static const Shape *copy_shape(Compaction *compaction, const Shape *shape);

static void *
copy_bytes(Compaction *compaction, const void *source, size_t size)
{
	work_spend(compaction->work, 2 + (int64) (size / WORK_BYTES_PER_STEP));
	return memcpy(MemoryContextAlloc(compaction->destination, size), source, size);
}

static const char *
copy_name(Compaction *compaction, const char *name)
{
	void **copy = table_slot(compaction->copies, name);

	if (*copy == NULL)
		*copy = copy_bytes(compaction, name, strlen(name) + 1);
	return *copy;
}

static Children
copy_children(Compaction *compaction, Children children)
{
	Child *items;

	if (children.count == 0)
		return (Children){0};

	items = copy_bytes(compaction, children.items, children.count * sizeof(Child));
	for (int i = 0; i < children.count; i++)
	{
		work_spend(compaction->work, 1);
		if (items[i].name)
			items[i].name = copy_name(compaction, items[i].name);
		items[i].shape = copy_shape(compaction, items[i].shape);
	}
	return (Children){children.count, items};
}

static const ObjectPart *
copy_object(Compaction *compaction, const ObjectPart *object)
{
	void **copy = table_slot(compaction->copies, object);

	if (*copy == NULL)
	{
		ObjectPart part = {copy_children(compaction, object->names),
						   copy_children(compaction, object->patterns),
						   copy_shape(compaction, object->extra)};

		*copy = copy_bytes(compaction, &part, sizeof(part));
	}
	return *copy;
}

static const ArrayPart *
copy_array(Compaction *compaction, const ArrayPart *array)
{
	void **copy = table_slot(compaction->copies, array);

	if (*copy == NULL)
	{
		ArrayPart part = {copy_children(compaction, array->tuple),
						  copy_shape(compaction, array->rest), array->min_items,
						  array->max_items};

		*copy = copy_bytes(compaction, &part, sizeof(part));
	}
	return *copy;
}

static const Shape *
copy_shape(Compaction *compaction, const Shape *shape)
{
	void **copy;

	if (shape == NULL)
		return NULL;

	check_stack_depth();
	copy = table_slot(compaction->copies, shape);
	if (*copy == NULL)
	{
		Shape compact = {shape->types, NULL, copy_object(compaction, shape->object),
						 copy_array(compaction, shape->array)};

		*copy = copy_bytes(compaction, &compact, sizeof(compact));
	}
	return *copy;
}

const Shape *
shape_compact(Work *work, const Shape *shape, MemoryContext destination)
{
	Compaction compaction = {work, destination, table_by_address()};

	return copy_shape(&compaction, shape);
}
