/*
 * task.h
 *		What the models of captures and materializations share.
 */
#ifndef FLOWRULES_MODEL_TASK_H
#define FLOWRULES_MODEL_TASK_H

#include "fields/fields.h"

/* Ten times a model of 10,000 bindings.  They bound the memory that one tenant can take. */
#define MAX_MODEL_MB 32
#define MAX_BINDINGS 100000

typedef enum TaskKind
{
	TASK_CAPTURE,
	TASK_MATERIALIZATION
} TaskKind;

/* One binding of a task.  Its spans point into the text of the model. */
typedef struct Binding
{
	Span node; /* the whole binding */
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

/* The model of a capture or a materialization, as task_read() gives it. */
typedef struct TaskModel
{
	TaskKind kind;
	const text *spec;

	/* A sentence, if the model is malformed or too large.  Its bindings must not be used then. */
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

/* False for a binding from binding_recall() or binding_copy(), which belongs to no model. */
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

/* Are the binding and its task both enabled?  The agent checks the fields of no other binding. */
static inline bool
binding_runs(const TaskModel *task, const Binding *binding)
{
	return !task->disabled && !binding->disabled;
}

#endif
