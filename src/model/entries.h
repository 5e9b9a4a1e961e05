/*
 * entries.h
 *		The entries of a materialization's binding, under "fields" and under _meta.held.
 */
#ifndef FLOWRULES_MODEL_ENTRIES_H
#define FLOWRULES_MODEL_ENTRIES_H

#include "model/task.h"

typedef enum EntryKind
{
	ENTRY_REQUIRE,
	ENTRY_EXCLUDE,
	ENTRY_PARENT, /* an exclusion that flowrules added, and named in held.parents */
	ENTRY_GROUP_BY,
	ENTRY_PROJECTION, /* of a collection, and in no binding */
	ENTRY_KINDS
} EntryKind;

typedef enum EntryPlace
{
	NOWHERE,
	IN_FIELDS, /* where the agent sees it; for a projection, in "projections" */
	IN_HELD
} EntryPlace;

typedef struct Entry
{
	EntryKind kind;
	const char *field;
	Span name;	 /* the field as it was written, with its quotes and escapes */
	Span config; /* of a requirement or a projection */
	EntryPlace place;
} Entry;

extern Span binding_entry_list(const Binding *binding, EntryKind kind);
extern List *binding_entries(Binding *binding);
extern Entry *binding_entry(Binding *binding, EntryKind kind, const char *field);
extern bool binding_overrules_held(Binding *binding, const char *field);
extern Entry *binding_opposite(Binding *binding, const Entry *entry);
extern const char *entry_kind_name(EntryKind kind);
extern Entry entry_recall(const char *kind, const char *name, const char *config);
extern char *entry_text(const Entry *entry);
extern bool entry_is_satisfied(const Entry *entry, ProjectionStatus status);
extern char *write_entries(List *entries);
extern void insert_entries_by_name(Splicer *splicer, Span object, List *entries);

/* Has the entry a \u0000?  With one in a live spec, every query that reads it as jsonb fails. */
static inline bool
entry_has_nul(const Entry *entry)
{
	return span_has_nul(entry->name) || span_has_nul(entry->config);
}

#endif
