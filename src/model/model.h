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
	Span path;		  /* its _meta.path, unless that is absent or empty */
	Span former_path; /* one that it had in a draft, if the agent has written another */
	Span collection;  /* a string: the source's name, or the target */
	Span fields;	  /* of a materialization */
	int index;		  /* -1 if the binding is in no model */
	uint32 backfill;
	bool disabled;
	List *held; /* entries that are the binding's, though its text may lack them */

	const char *collection_name; /* read on first use */
	struct Entries *entries;	 /* likewise, by materialization.c */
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
extern Binding *binding_copy(const Binding *binding);
extern const char *binding_collection(Binding *binding);
extern List *binding_path(const Binding *binding);
extern char *binding_label(const Binding *binding);
extern uint32 counter_of(Span number);
extern void set_member_in_order(Splicer *splicer, Span object, const char *name,
								const char *value, const char *const *order);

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
 * materialization.c: the entries under "fields" in a materialization's bindings.
 */

typedef enum EntryKind
{
	ENTRY_REQUIRE,
	ENTRY_EXCLUDE,
	ENTRY_GROUP_BY,
	ENTRY_PROJECTION /* of a collection, and in no binding */
} EntryKind;

#define BINDING_ENTRY_KINDS ENTRY_PROJECTION

typedef struct Entry
{
	EntryKind kind;
	const char *field;
	Span name;	 /* the field as it was written, with its quotes and escapes */
	Span config; /* of a requirement or a projection */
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

extern TaskModel *materialization_read_drafted(const text *spec);
extern Span binding_entry_list(const Binding *binding, EntryKind kind);
extern List *binding_entries(Binding *binding);
extern Entry *binding_entry(Binding *binding, EntryKind kind, const char *field);
extern Entry *binding_opposite(Binding *binding, const Entry *entry);
extern Policy binding_policy(const TaskModel *task, const Binding *binding);
extern int binding_depth(const Binding *binding);
extern const char *policy_name(Policy policy);
extern const char *entry_kind_name(EntryKind kind);
extern Entry entry_recall(const char *kind, const char *name, const char *config);
extern char *entry_text(const Entry *entry);
extern bool entry_is_satisfied(const Entry *entry, FieldStatus status);
extern char *write_entries(List *entries);
extern void insert_entries_by_name(Splicer *splicer, Span object, List *entries);

/*
 * binding.c: which binding of one model is which of another.
 */

extern Binding *task_find_binding(TaskModel *task, Binding *like);
extern Binding *task_find_moved(TaskModel *task, Binding *like);
extern Binding **task_match_bindings(const TaskModel *from, const TaskModel *to);

/*
 * revision.c: collecting changes to a materialization's model, and splicing them in.
 */

/* All that is to change in one binding.  The arrays are for requirements and exclusions. */
typedef struct BindingChange
{
	Binding *binding;
	NameMap *lifted[2];
	List *restored[2];
	Binding *original; /* where the restored exclusions came from, if that is known */
	const Span *path;  /* for resource._meta.path, which an absent span removes */
	const uint32 *backfill;
	bool disable;
} BindingChange;

typedef struct Revision
{
	TaskModel *task;
	BindingChange **changes; /* by the binding's index */
	bool disable_task;
} Revision;

extern Revision *revision_begin(TaskModel *task);
extern void revision_lift(Revision *revision, Binding *binding, const Entry *entry);
extern void revision_restore(Revision *revision, Binding *binding, const Entry *entry,
							 Binding *original);
extern BindingChange *revision_of(Revision *revision, Binding *binding);
extern List *revision_bindings(const Revision *revision);
extern text *revision_finish(Revision *revision);
extern bool materializations_agree(const TaskModel *a, const TaskModel *b, bool entries_too);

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
	Span values; /* the selected fields, but for the key and the document */
	const char *journals;
	uint32 backfill;
	bool delta_updates;
} BuiltBinding;

typedef struct BuiltTask BuiltTask;

extern NameMap *built_projections(const text *built_spec);
extern BuiltTask *built_task_read(const text *built_spec);
extern const BuiltBinding *built_task_find(const BuiltTask *task, const Binding *binding);

#endif
