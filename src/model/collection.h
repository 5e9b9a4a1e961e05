/*
 * collection.h
 *		What a collection's model says about inference and projections.
 */
#ifndef FLOWRULES_MODEL_COLLECTION_H
#define FLOWRULES_MODEL_COLLECTION_H

#include "model/entries.h"

typedef struct CollectionModel
{
	const text *spec;
	Span root;
	Span key;
	Span projections;
	Span write_schema;
	Span read_schema;
	Span inferred; /* the inferred schema that the model holds, if any */
	bool asks_for_reset;
	bool uses_inference;
} CollectionModel;

extern CollectionModel *collection_read(const text *spec);
extern bool collection_awaits_schema(const CollectionModel *model);
extern List *collection_projections(const CollectionModel *model);
extern const char *projection_pointer(const Entry *projection);
extern text *collection_revise(const CollectionModel *model, const List *removed,
							   List *restored);
extern const text *collection_name_location(const text *spec, const char *pointer);
extern List *collection_shuffle_keys(const CollectionModel *model, const char *source);
extern bool generations_differ(const char *journals, const char *other_journals);
extern bool inferred_schema_applies(Span schema, const char *collection, const char *journals);

#endif
