/*
 * bundle.h
 *		Assembling the one schema that decides a collection's fields.
 */
#ifndef FLOWRULES_FIELDS_BUNDLE_H
#define FLOWRULES_FIELDS_BUNDLE_H

#include "fields/fields.h"
#include "json/tree.h"

/* A collection's schema, with the schemas that it refers to among its definitions. */
typedef struct Bundle
{
	Tree *root;
	const char *member; /* of the model, from which the root came */
	bool uses_inference;
	Tree *write_schema; /* its installed copies, if any */
	Tree *relaxed_write_schema;
} Bundle;

extern Bundle bundle_assemble(Span collection, Inference inference, Span given);

#endif
