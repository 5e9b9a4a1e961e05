/*
 * model.h
 *		Reading and editing Flow's models and built specs.  Text in, text or facts out.
 */
#ifndef FLOWRULES_MODEL_H
#define FLOWRULES_MODEL_H

#include "fields/fields.h"

/*
 * task.c: what the models of captures and materializations share.
 */

/* Ten times a model of 10,000 bindings.  They bound the memory that one tenant can take. */
#define MAX_MODEL_MB 32
#define MAX_BINDINGS 100000

typedef enum TaskKind
{
	TASK_CAPTURE,
	TASK_MATERIALIZATION
} TaskKind;

typedef struct Binding
{
	Span node;
	Span resource;
	Span meta;		 /* resource._meta, which no connector sees */
	Span path;		 /* its _meta.path, unless that is absent or empty */
	Span held;		 /* its _meta.held */
	Span collection; /* a string: the source's name, or the target */
	Span fields;	 /* of a materialization */
	int index;		 /* -1 if the binding is in no model */
	uint32 backfill;
	bool disabled;

	const char *collection_name; /* read on first use */
	struct Entries *entries;	 /* likewise, by entries.c */
} Binding;

typedef struct TaskModel
{
	TaskKind kind;
	const text *spec;

	/* A sentence, if the model is malformed or too large.  It then has no bindings. */
	const char *problem;
	bool too_large;

	Span root;
	Span endpoint;
	Span shards;
	Span policy; /* onIncompatibleSchemaChange */
	Span binding_array;
	bool disabled;
	List *bindings;

	struct BindingIndex *index; /* built on first use, by binding.c */
} TaskModel;

extern TaskModel *task_read(TaskKind kind, const text *spec);
extern void task_note_problem(TaskModel *task, const char *where, Span found,
							  const char *expected);
extern void task_check(const TaskModel *task, const char *what);
extern Span task_config(const TaskModel *task);
extern text *task_add_bindings(const TaskModel *task, const List *bindings);
extern text *task_of_bindings(const List *bindings);
extern Binding *binding_recall(const char *collection, const char *resource);
extern char *binding_address(const Binding *binding);
extern Binding *binding_copy(const Binding *binding);
extern const char *binding_collection(Binding *binding);
extern List *binding_path(const Binding *binding);
extern char *binding_label(const Binding *binding);
extern uint32 counter_of(Span number);
extern void set_member_in_order(Splicer *splicer, Span object, const char *name,
								const char *value, const char *const *order);

/* Or is it one that flowrules remembers? */
static inline bool
binding_is_in_model(const Binding *binding)
{
	return binding->index >= 0;
}

static inline bool
binding_has_path(const Binding *binding)
{
	return binding->path.start != NULL;
}

/* The agent checks the fields of no other binding. */
static inline bool
binding_runs(const TaskModel *task, const Binding *binding)
{
	return !task->disabled && !binding->disabled;
}

/*
 * entries.c: the entries of a materialization's binding, under "fields" and under _meta.held.
 */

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
extern Entry *binding_opposite(Binding *binding, const Entry *entry);
extern const char *entry_kind_name(EntryKind kind);
extern Entry entry_recall(const char *kind, const char *name, const char *config);
extern char *entry_text(const Entry *entry);
extern bool entry_is_satisfied(const Entry *entry, FieldStatus status);
extern char *write_entries(List *entries);
extern void insert_entries_by_name(Splicer *splicer, Span object, List *entries);

/* With \u0000 in a live spec, every query that reads it as jsonb fails. */
static inline bool
entry_has_nul(const Entry *entry)
{
	return span_has_nul(entry->name) || span_has_nul(entry->config);
}

/*
 * held.c: checking and writing resource._meta.held.
 */

extern const char *held_problem(Binding *binding);
extern bool held_is_tidy(Binding *binding);
extern char *held_text(const List *entries);
extern void splice_meta(Splicer *splicer, const Binding *binding, const char *held, Span path);

static inline bool
binding_has_held(const Binding *binding)
{
	return binding != NULL && binding->held.start != NULL;
}

/*
 * materialization.c: a materialization's policies, and checking and comparing whole models.
 */

/* The values of onIncompatibleSchemaChange. */
typedef enum Policy
{
	POLICY_BACKFILL,
	POLICY_ABORT,
	POLICY_DISABLE_BINDING,
	POLICY_DISABLE_TASK,
	POLICIES
} Policy;

extern const char *policy_name(Policy policy);
extern Policy binding_policy(const TaskModel *task, const Binding *binding);
extern int binding_depth(const Binding *binding);
extern TaskModel *materialization_read_drafted(const text *spec);
extern bool materializations_agree(const TaskModel *a, const TaskModel *b);

static inline bool
policy_disables(Policy policy)
{
	return policy == POLICY_DISABLE_BINDING || policy == POLICY_DISABLE_TASK;
}

/*
 * binding.c: which binding of one model is which of another.
 */

extern Binding *task_find_binding(TaskModel *task, Binding *like);
extern Binding *task_binding_at_path(TaskModel *task, Span path);
extern Binding **task_match_bindings(const TaskModel *from, const TaskModel *to);
extern Binding **task_match_copies(const TaskModel *copies, const TaskModel *originals);

/*
 * revision.c: collecting changes to a materialization's model, and splicing them in.
 */

typedef struct Revision Revision;

extern Revision *revision_begin(TaskModel *task);
extern void revision_move(Revision *revision, Binding *binding, const Entry *entry,
						  EntryPlace place);
extern void revision_tidy(Revision *revision, Binding *binding);
extern void revision_order_like(Revision *revision, Binding *binding, const Binding *original);
extern void revision_set_path(Revision *revision, Binding *binding, Span path);
extern void revision_set_counter(Revision *revision, Binding *binding, uint32 counter);
extern void revision_set_disabled(Revision *revision, Binding *binding, bool disabled);
extern void revision_set_task_disabled(Revision *revision, bool disabled);
extern text *revision_finish(Revision *revision);

/*
 * collection.c: what a collection's model says about inference and projections.
 */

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

/*
 * built.c: what built specs say.
 */

/* A binding of a materialization, as it was last built while it was enabled. */
typedef struct BuiltBinding
{
	Span path;
	Span values;	 /* the selected fields, but for the key and the document */
	Span collection; /* its built spec, as it was then */
	uint32 backfill;
	bool delta_updates;
} BuiltBinding;

typedef struct BuiltTask BuiltTask;

extern NameMap *built_projections(const text *built_spec);
extern BuiltTask *built_task_read(const text *built_spec);
extern const BuiltBinding *built_task_find(const BuiltTask *task, const Binding *binding);
extern const char *built_binding_journals(const BuiltBinding *binding);
extern bool built_binding_knows(const BuiltBinding *binding, const char *field);
extern bool built_binding_selects(const BuiltBinding *binding, const char *field);

#endif
