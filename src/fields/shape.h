/*
 * shape.h
 *		Shapes: what a schema says of each location in a document.
 */
#ifndef FLOWRULES_FIELDS_SHAPE_H
#define FLOWRULES_FIELDS_SHAPE_H

#include "fields/values.h"

#define NO_MAXIMUM (-1)

/*
 * What Flow concludes about a location from all the schemas that apply to it.  Shapes and their
 * parts are immutable and freely shared.  A NULL shape is an unset one, which differs from the
 * blank shape that allows anything.
 */
typedef struct Shape Shape;

typedef struct Child
{
	const char *name;	/* or a pattern; NULL in a tuple */
	const Shape *shape; /* NULL for a bare name, which is required but not described */
	bool is_required;
} Child;

/* Named children are in byte order. */
typedef struct Children
{
	int count;
	Child *items;
} Children;

typedef struct ObjectPart
{
	Children names;		/* properties and required */
	Children patterns;	/* patternProperties */
	const Shape *extra; /* additionalProperties */
} ObjectPart;

typedef struct ArrayPart
{
	Children tuple;	   /* the first items, each with a shape of its own */
	const Shape *rest; /* of all the items after those */
	int64 min_items;
	int64 max_items;
} ArrayPart;

struct Shape
{
	Types types;
	const Values *values;
	const ObjectPart *object;
	const ArrayPart *array;
	const Values *default_value; /* a set of one, or NULL for none */
};

/* Whether valid documents have a location. */
typedef enum Existence
{
	LOCATION_CERTAIN,	/* every document has it */
	LOCATION_KNOWN,		/* the schema describes it, but a document may lack it */
	LOCATION_UNKNOWN,	/* the schema neither describes it nor rules it out */
	LOCATION_IMPOSSIBLE /* no document can have it */
} Existence;

extern const Shape blank_shape;

extern Children children_make(Budget *budget, int capacity);
extern Child *children_add(Children *children, const char *name, const Shape *shape);
extern const ObjectPart *object_part_make(Budget *budget, ObjectPart declared,
										  Children required);
extern const ArrayPart *array_part_make(Budget *budget, ArrayPart declared);
extern const Shape *shape_make(Budget *budget, Shape shape);
extern const Shape *shape_intersect(Budget *budget, const Shape *left, const Shape *right);
extern const Shape *shape_union(Budget *budget, const Shape *left, const Shape *right);
extern bool shape_may_have_index(const Shape *shape, int64 index);
extern bool shape_must_have_index(const Shape *shape, int64 index);
extern bool shape_must_have_name(const Shape *shape, const Child *child);
extern bool shape_is_never_null(const Shape *shape, Existence existence);
extern Existence shape_locate(Budget *budget, const Shape *root, const char *pointer,
							  const Shape **found);

#endif
