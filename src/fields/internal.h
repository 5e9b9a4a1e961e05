/*
 * internal.h
 *		What the files of the field predictor share.
 *
 * bundle.c assembles a collection's schema, schema.c expands it to a shape with the operations
 * of shape.c, and fields.c lists the locations of that shape.
 */
#ifndef FLOWRULES_FIELDS_INTERNAL_H
#define FLOWRULES_FIELDS_INTERNAL_H

#include "miscadmin.h"

#include "fields/fields.h"

/*
 * A short schema can describe an exponentially large shape, so whatever may be repeated is paid
 * for.  A step is about one small allocation, which bounds memory as well as time.
 *
 * The predictions of one draft or commit also share a limit of the same size.  Each gets free steps
 * in proportion to its text, which do not count against that, so an ordinary schema is never refused for the
 * sake of another.
 */
#define BUDGET_MAX_STEPS 4000000
#define BUDGET_BYTES_PER_STEP 48
#define BUDGET_FREE_STEPS_PER_BYTE 4

typedef struct Budget
{
	int64 steps;
	int64 *shared_steps;
	struct Matcher *matcher; /* the patterns that have been paid for, if any */
} Budget;

static inline void
budget_spend(Budget *budget, int64 steps)
{
	CHECK_FOR_INTERRUPTS();
	budget->steps += steps;
	*budget->shared_steps += steps;
	if (budget->steps > BUDGET_MAX_STEPS)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("schema takes more than %d steps to expand", BUDGET_MAX_STEPS),
				 errhint("Look for definitions that each refer to the next more than once.")));
	if (*budget->shared_steps > BUDGET_MAX_STEPS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("schemas take more than %d steps to expand between them",
							   BUDGET_MAX_STEPS),
						errhint("Publish fewer collections at a time.")));
}

/* Pays for comparing, hashing or copying this many bytes. */
static inline void
budget_spend_bytes(Budget *budget, size_t bytes)
{
	budget_spend(budget, 1 + (int64) (bytes / BUDGET_BYTES_PER_STEP));
}

static inline void *
budget_alloc(Budget *budget, size_t size)
{
	budget_spend_bytes(budget, size);
	return palloc0(size);
}

/* reference.c */

/* A place in a collection's model, spelled out only if an error needs it.  NULL is the model. */
typedef struct Place
{
	const struct Place *parent;
	const char *name; /* NULL for an element of an array */
	int index;
} Place;

extern char *url_resolve(const char *base, const char *reference);
extern char *url_without_fragment(const char *url);
extern char *url_decoded_fragment(const char *url);
extern void pointer_append(StringInfo pointer, const char *name, int index);
extern int64 pointer_index(const char *token);
extern const Place *place_make(const Place *parent, const char *name, int index);
extern void place_reject(const Place *place, const char *expected, const char *found);
extern void place_expect(const Place *place, SpanKind expected, SpanKind found);
extern char *place_describe(const Place *place);

/* pattern.c */

extern bool pattern_matches(Budget *budget, const char *pattern, const char *name);

/* values.c */

/* A set of the bits below. */
typedef int Types;

#define TYPE_NULL 0x01
#define TYPE_BOOLEAN 0x02
#define TYPE_INTEGER 0x04
#define TYPE_FRACTION 0x08
#define TYPE_STRING 0x10
#define TYPE_ARRAY 0x20
#define TYPE_OBJECT 0x40
#define TYPE_ANY 0x7F

/* An immutable set.  NULL stands for no restriction. */
typedef struct Values Values;

extern const Values *values_of(Budget *budget, NameMap *known, const TreeItem *items,
							   int count);
extern Types values_types(const Values *values);
extern const Values *values_union(Budget *budget, const Values *left, const Values *right);
extern const Values *values_common(Budget *budget, const Values *left, const Values *right,
								   Types allowed);
extern int64 value_as_count(Tree *value);

/* shape.c */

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
	const Values *default_value; /* a set of one, or NULL for none */
};

typedef enum Existence
{
	LOCATION_CERTAIN, /* every document has it */
	LOCATION_KNOWN,
	LOCATION_UNKNOWN,
	LOCATION_IMPOSSIBLE
} Existence;

extern const Shape blank_shape;

extern Children children_make(Budget *budget, int capacity);
extern Child *children_add(Children *children, const char *name, const Shape *shape);
extern const ObjectPart *object_part_make(Budget *budget, ObjectPart declared,
										  Children required);
extern const ArrayPart *array_part_make(Budget *budget, ArrayPart declared);
extern const Shape *shape_make(Budget *budget, Shape shape);
extern const Shape *shape_meet(Budget *budget, const Shape *left, const Shape *right);
extern const Shape *shape_join(Budget *budget, const Shape *left, const Shape *right);
extern bool shape_may_have_index(const Shape *shape, int64 index);
extern bool shape_must_have_index(const Shape *shape, int64 index);
extern bool shape_must_have_name(const Shape *shape, const Child *child);
extern bool shape_is_never_null(const Shape *shape, Existence existence);
extern Existence shape_locate(Budget *budget, const Shape *root, const char *pointer,
							  const Shape **found);

/* bundle.c */

typedef struct Bundle
{
	Tree *root;
	const char *member; /* of the model, from which the root came */
	bool uses_inference;
	Tree *write_schema; /* its installed copies, if any */
	Tree *relaxed_write_schema;
} Bundle;

extern Bundle bundle_assemble(Span collection, Inference inference, Span given);

/* schema.c */

extern const Shape *schema_expand(Budget *budget, const Bundle *bundle);

#endif
