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

/* What a name is to a collection, from least to most. */
typedef enum FieldStatus
{
	FIELD_ABSENT,	/* no projection has the name */
	FIELD_UNUSABLE, /* a projection that cannot exist, or can only be null */
	FIELD_USABLE
} FieldStatus;

/* What stands in for flow://inferred-schema. */
typedef enum Inference
{
	INFERENCE_AS_HELD,	   /* whatever the model holds */
	INFERENCE_PLACEHOLDER, /* the placeholder, as after a reset */
	INFERENCE_GIVEN		   /* a schema that the caller supplies */
} Inference;

typedef struct Prediction Prediction;

/* Raises an error wherever the answer would not be certain. */
extern Prediction *fields_predict(Span collection, Inference inference, Span given,
								  const List *pointers);

/* These only look an answer up. */
extern List *fields_names(const Prediction *prediction);
extern FieldStatus fields_status(const Prediction *prediction, const char *field);
extern const char *fields_pointer(const Prediction *prediction, const char *field);
extern bool fields_is_location(const Prediction *prediction, const char *pointer);
extern bool fields_admit(const Prediction *prediction, const char *pointer);

#endif
