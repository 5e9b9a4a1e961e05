/*
 * capture.h
 *		Reading a capture's model, and putting back the bindings that a discover took out of it.
 */
#ifndef FLOWRULES_MODEL_CAPTURE_H
#define FLOWRULES_MODEL_CAPTURE_H

#include "model/task.h"

/* A discover's result, with some bindings as they were before it. */
typedef struct Merge
{
	const text *spec;
	List *dropped;	/* those of them that the discover had dropped */
	List *withheld; /* bindings that it had added, but whose target one of them writes */
} Merge;

extern const char *capture_image(const text *spec);
extern bool capture_has_auto_discover(const TaskModel *capture);
extern TaskModel *capture_read_past(const text *spec);
extern char *binding_stream(const Binding *binding);
extern NameMap *bindings_by_target(const List *bindings);
extern List *shared_targets(const List *bindings, const List *others);
extern List *capture_dropped_bindings(const TaskModel *before, const TaskModel *after);
extern const text *capture_keep_bindings(const TaskModel *before, const TaskModel *after);
extern Merge capture_merge(const TaskModel *before, const TaskModel *after, const List *kept,
						   bool disable_new);

#endif
