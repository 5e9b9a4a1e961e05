/*
 * collection.h
 *		A collection as its readers will find it, once a draft or a commit has had its way.
 */
#ifndef FLOWRULES_COLLECTION_H
#define FLOWRULES_COLLECTION_H

#include "db/live_specs.h"
#include "db/resets.h"
#include "model/collection.h"
#include "model/entries.h"

/* The collections that one step has met. */
typedef struct Collections
{
	MemoryContext context;
	NameMap *by_name;
	MemoryContext
		answers; /* for their fields, which are forgotten when they take too much room */
	int64 prediction_work; /* that their predictions have shared */
} Collections;

typedef struct Collection
{
	const char *name;

	/* What this draft or commit does to it. */
	bool is_changing; /* it is drafted, or has been written */
	bool is_reset;
	bool gets_schema;		 /* its first real one since a reset */
	bool gets_placeholder;	 /* from a draft */
	bool involves_inference; /* before or after; known only if it is reset or gets its schema */
	bool is_rekeyed;		 /* likewise */

	/* The rest is for this header's files. */
	Collections *owner;
	bool knows_live;
	LiveSpec *live;
	LiveSpec *before;	 /* NULL unless it is changing, and was there before */
	StoredJson drafted;	 /* NULL unless it is drafted */
	bool uses_inference; /* afterwards */
	bool is_edited;		 /* in a member that fields come from */
	bool knows_reset;
	Reset *reset;
	NameSet *taken_fields; /* those of the reset, for looking up */
	struct FieldCache *fields;
} Collection;

typedef enum Presence
{
	FIELD_UNKNOWN,
	FIELD_MISSING,
	FIELD_PRESENT
} Presence;

/* A reset forgets inferred fields at two moments: at once, and with its first real schema. */
static inline bool
collection_forgets_fields(const Collection *collection)
{
	return (collection->is_reset || collection->gets_schema) && collection->involves_inference;
}

/* collection.c: what a step does to it. */
extern Collections *collections_create(void);
extern void collections_load_resets(Collections *collections, const List *names);
extern Collection *collection_of(Collections *collections, const char *name);
extern Collection *collection_if_known(const Collections *collections, const char *name);
extern LiveSpec *collection_live(Collection *collection);
extern bool collection_exists(Collection *collection);
extern const Reset *collection_reset(Collection *collection);
extern bool collection_is_relearning(Collection *collection);
extern CollectionModel *collection_model(const Collection *collection);
extern Span collection_next_schema(Collection *collection);
extern void collection_take_draft(Collection *collection, StoredJson spec, bool reset);
extern void collection_take_commit(Collection *collection, LiveSpec *live, LiveSpec *before);
extern void collection_take_amendment(Collection *collection, const text *spec);

/* collection_fields.c: which fields it has. */
extern Projection collection_field(Collection *collection, const char *field);
extern Projection collection_field_before(Collection *collection, const char *field);
extern const char *collection_doubt(Collection *collection);
extern Presence collection_presence(Collection *collection, const Entry *entry);
extern bool collection_loses_by_edit(Collection *collection, const char *field);
extern bool collection_loses_by_reset(Collection *collection, const char *field);
extern bool collection_will_infer(Collection *collection, const char *field);
extern List *collection_admitted_before(Collection *collection, const List *fields);

/* reset_record.c: what is remembered of its latest reset. */
extern bool reset_has_taken(Collection *collection, const char *field);
extern bool reset_field_is_late(Collection *collection, const char *field);
extern bool reset_follow_commit(Collection *collection);
extern bool reset_follow_writers(Collection *collection);
extern void resets_save(const List *collections);

#endif
