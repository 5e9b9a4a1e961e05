/*
 * task.h
 *		What the models of captures and materializations share: bindings, and which binding of
 *		one model is which of another.
 */
#ifndef FLOWRULES_MODEL_TASK_H
#define FLOWRULES_MODEL_TASK_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

#include "json/json.h"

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
	Span path;		 /* its _meta.path, unless that is absent or empty */
	Span collection; /* a string: the source's name, or the target */
	Span fields;	 /* of a materialization */
	int index;		 /* -1 if the binding is in no model */
	uint32 backfill;
	bool disabled;
	bool paired; /* see task_pair_binding() */

	struct Identity *identity; /* read on first use */
	struct Entries *entries;   /* likewise, by materialization.c */
} Binding;

typedef struct Task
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

	bool any_pathless;

	StringInfo key;	  /* room for making a key of these two */
	NameMap *by_path; /* built on first use */
	NameMap *by_resource;
} Task;

extern Task *task_read(TaskKind kind, const text *spec);
extern void task_note_problem(Task *task, const char *where, Span found, const char *expected);
extern void task_check(const Task *task, const char *what);
extern Span task_config(const Task *task);

extern Binding *task_find_binding(Task *task, Binding *like);
extern Binding *task_follow_binding(Task *task, Binding *like);
extern void task_unpair_bindings(Task *task);
extern Binding *task_pair_binding(Task *task, Binding *like);

extern void binding_read_resource(Binding *binding, SpanCursor *resource);
extern Binding *binding_copy(const Binding *binding);
extern Binding *binding_recall(const char *collection, const char *resource);
extern const char *binding_collection(Binding *binding);
extern bool binding_has_path(const Binding *binding);
extern List *binding_path(const Binding *binding);
extern char *binding_label(const Binding *binding);
extern bool binding_runs(const Task *task, const Binding *binding);

#endif
