/*
 * fields.h
 *		Predicting which fields Flow will give a collection, from its model.
 */
#ifndef FLOWRULES_FIELDS_H
#define FLOWRULES_FIELDS_H

#include "json/json.h"

#define INFERRED_SCHEMA_URI "flow://inferred-schema"

/* The property by which Flow recognizes the placeholder for an inferred schema. */
#define PLACEHOLDER_MARKER "inferredSchemaIsNotAvailable"

/* What a name is to a collection. */
typedef enum ProjectionStatus
{
	PROJECTION_ABSENT,	 /* no projection has the name */
	PROJECTION_UNUSABLE, /* a projection that cannot exist, or can only be null */
	PROJECTION_USABLE
} ProjectionStatus;

/* One field of a collection. */
typedef struct Projection
{
	const char *pointer;
	ProjectionStatus status;
	bool may_be_object;
	bool is_never_null; /* every document has a value there, or it has a default */
	bool has_children;	/* some other field lies directly inside it */
	bool is_location;	/* predicted: the schema has a location of this name */
} Projection;

/* What stands in for flow://inferred-schema. */
typedef enum Inference
{
	INFERENCE_AS_HELD,	   /* whatever the model holds */
	INFERENCE_PLACEHOLDER, /* the placeholder, as after a reset */
	INFERENCE_GIVEN		   /* a schema that the caller supplies */
} Inference;

typedef struct Prediction
{
	List *names;	   /* of the fields, in byte order */
	NameMap *fields;   /* a Projection for each */
	NameSet *admitted; /* the caller's pointers that can have a value other than null */
} Prediction;

/*
 * Raises an error wherever the answer would not be certain.  Predictions that are to share one
 * limit of work pass the same "shared_steps", which start at zero.  The work is left in the current
 * memory context, and the prediction refers to none of it.
 */
extern Prediction *fields_predict(Span collection, Inference inference, Span given,
								  const List *pointers, int64 *shared_steps,
								  MemoryContext destination);

extern void projections_mark_parents(NameMap *fields);

/* What a map of projections has for a name.  The map may be NULL. */
static inline Projection
projection_named(const NameMap *fields, const char *name)
{
	const Projection *found = name_map_get(fields, name);

	return found ? *found : (Projection){0};
}

#endif
