/*
 * shape.h
 *		Shapes: what Flow concludes about a location from all the schemas that apply to it.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_SHAPE_H
#define FLOWRULES_MODEL_SCHEMA_SHAPE_H

#include "fields/schema.h"

/*
 * Shapes and their parts are immutable and freely shared.  A NULL shape is an unset one, which
 * differs from the blank shape that allows anything.
 */
typedef struct Shape Shape;

typedef struct Child
{
	const char *name;	/* or a pattern; NULL in a tuple */
	const Shape *shape; /* NULL for a bare name, which is required but not described */
} Child;

/* Named children are in byte order. */
typedef struct Children
{
	int count;
	Child *items;
} Children;

typedef struct ObjectPart
{
	Children names;
	Children patterns;
	const Shape *extra;
} ObjectPart;

typedef struct ArrayPart
{
	Children tuple;
	const Shape *rest;
	int64 min_items;
	int64 max_items;
} ArrayPart;

struct Shape
{
	Types types;
	const Values *values;
	const ObjectPart *object;
	const ArrayPart *array;
};

/* Walks two sorted lists of children together, one name at a time. */
typedef struct ChildPair
{
	const char *name;
	const Child *left; /* NULL on a side that does not list the name */
	const Child *right;
	int next_left;
	int next_right;
} ChildPair;

typedef enum Existence
{
	LOCATION_KNOWN,
	LOCATION_UNKNOWN,
	LOCATION_IMPOSSIBLE
} Existence;

/* in shape.c */
extern const ObjectPart empty_object_part;
extern const ArrayPart empty_array_part;
extern const Shape blank_shape;

extern Children children_make(Work *work, int capacity);
extern void children_add(Children *children, const char *name, const Shape *shape);
extern bool children_pair(Work *work, Children left, Children right, ChildPair *pair);
extern const Shape *shape_make(Work *work, Shape shape);
extern const Shape *shape_meet_patterns(Work *work, const Shape *shape,
										const ObjectPart *object, const char *name);
extern const Shape *shape_of_name(Work *work, const ObjectPart *object, const Child *listed,
								  const char *name);
extern const Shape *shape_of_index(const ArrayPart *array, int64 index);
extern const Shape *shape_meet(Work *work, const Shape *left, const Shape *right);
extern const Shape *shape_join(Work *work, const Shape *left, const Shape *right);

/* in expand.c */
extern const Shape *shape_of_bundle(Work *work, const Bundle *bundle);

/* in locate.c */
extern Existence shape_locate(Work *work, const Shape *root, const char *pointer, Types *types);
extern bool shape_may_have_index(const Shape *shape, int64 index);

#endif
