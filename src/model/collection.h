/*
 * collection.h
 *		What a collection's model and built spec say about inference and fields.
 */
#ifndef FLOWRULES_MODEL_COLLECTION_H
#define FLOWRULES_MODEL_COLLECTION_H

#include "fields/fields.h"
#include "json/json.h"

typedef struct CollectionModel
{
	Span root;
	NameMap *projections; /* the names of the explicit ones */
	Span inferred;		  /* the inferred schema that the model holds, if any */
	bool asks_for_reset;
	bool uses_inference;
} CollectionModel;

/* One field of a built spec. */
typedef struct Projection
{
	const char *pointer;
	FieldStatus status;
} Projection;

extern CollectionModel *collection_read(const text *spec);
extern bool collection_awaits_schema(const CollectionModel *model);
extern bool collection_projects(const CollectionModel *model, const char *field);
extern bool generations_differ(const char *journals, const char *other_journals);
extern bool inferred_schema_applies(Span schema, const char *collection, const char *journals);
extern NameMap *built_projections(const text *built_spec);

#endif
