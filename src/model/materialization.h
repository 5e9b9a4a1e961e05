/*
 * materialization.h
 *		The entries under "fields" in a materialization's bindings, and its policies.
 */
#ifndef FLOWRULES_MODEL_MATERIALIZATION_H
#define FLOWRULES_MODEL_MATERIALIZATION_H

#include "fields/fields.h"
#include "model/task.h"

/*
 * Each hold stores its binding's resource, and is opened inside the commit of a collection that
 * may be another tenant's.  This allows about 100,000 for a task at one reset.
 */
#define MAX_HOLDS_MB 32
#define HOLD_OVERHEAD 256
#define TOO_MANY_HOLDS \
	"Its entries on reset collections would take more than " CppAsString2( \
		MAX_HOLDS_MB) " MB to hold."

typedef enum EntryKind
{
	ENTRY_REQUIRE,
	ENTRY_EXCLUDE,
	ENTRY_GROUP_BY,
	ENTRY_KINDS
} EntryKind;

typedef struct Entry
{
	EntryKind kind;
	const char *field;
	Span name;	 /* the field as it was written, with its quotes and escapes */
	Span config; /* of a requirement */
} Entry;

/* The values of onIncompatibleSchemaChange. */
typedef enum Policy
{
	POLICY_BACKFILL,
	POLICY_ABORT,
	POLICY_DISABLE_BINDING,
	POLICY_DISABLE_TASK,
	POLICIES
} Policy;

extern void materialization_check_entries(Task *task);

extern Span binding_entry_list(const Binding *binding, EntryKind kind);
extern List *binding_entries(Binding *binding);
extern Entry *binding_entry(Binding *binding, EntryKind kind, const char *field);
extern bool binding_contradicts(Binding *binding, const Entry *entry);
extern Policy binding_policy(const Task *task, Binding *binding);
extern bool binding_fits_in_holds(Binding *binding, size_t *room);

extern char *entry_key(const Binding *binding, const Entry *entry);
extern const char *entry_kind_name(EntryKind kind);
extern Entry entry_recall(const char *kind, const char *name, const char *config);
extern Entry entry_opposite(const Entry *entry);
extern bool entry_is_satisfied(const Entry *entry, FieldStatus status);

#endif
