/*
 * schema.h
 *		A bundle's schemas, checked and reduced to the keywords that bear on fields.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_SCHEMA_H
#define FLOWRULES_MODEL_SCHEMA_SCHEMA_H

#include "fields/bundle.h"
#include "fields/pointer.h"
#include "fields/values.h"

#define NO_MAXIMUM (-1)

typedef struct Schema Schema;

typedef struct Subschema
{
	const char *name; /* NULL in an array */
	Schema *schema;	  /* NULL for a name that is only required */
} Subschema;

/* An array of schemas, or named ones in byte order. */
typedef struct Subschemas
{
	int count;
	Subschema items[FLEXIBLE_ARRAY_MEMBER];
} Subschemas;

/* A resolved URI.  All the references that resolve to it share one. */
typedef struct Target
{
	Schema *schema;
	bool is_ambiguous;
	bool is_expanding;
} Target;

/* Whatever a schema does not say is NULL. */
struct Schema
{
	Tree *tree;
	const Place *place;
	const char *base;

	Types types;
	const Values *values;

	Subschemas *properties;
	Subschemas *patterns;
	Subschemas *required;
	Schema *extra;
	Schema *unevaluated_extra;

	Subschemas *tuple;
	Schema *rest;
	Schema *unevaluated_rest;
	int64 min_items;
	int64 max_items;

	const char *ref;
	Target *target; /* of ref, once it has been followed */
	Subschemas *all_of;
	Subschemas *one_of;
	Subschemas *any_of;
	Subschemas *outcomes; /* then and else, if there is an if and both of them */
};

typedef struct SchemaIndex
{
	Work *work;
	const Bundle *bundle;
	HTAB *schemas; /* by their trees */
	HTAB *targets; /* by URI */
	HTAB *values;
} SchemaIndex;

/* in schema.c */
extern Schema *schema_read_bundle(SchemaIndex *index, Work *work, const Bundle *bundle);
extern Schema *schema_read(SchemaIndex *index, Tree *tree, const Place *place,
						   const char *base);

/* in reference.c */
extern void reference_register(SchemaIndex *index, Schema *schema);
extern Target *reference_follow(SchemaIndex *index, Schema *schema);

#endif
