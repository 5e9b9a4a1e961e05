/*
 * held.h
 *		Checking and writing resource._meta.held.
 */
#ifndef FLOWRULES_MODEL_HELD_H
#define FLOWRULES_MODEL_HELD_H

#include "model/entries.h"

extern bool task_has_held(const TaskModel *model);
extern const char *held_problem(Binding *binding);
extern bool held_is_tidy(Binding *binding);
extern char *held_text(const List *entries);
extern void splice_meta(Splicer *splicer, const Binding *binding, const char *held, Span path);

static inline bool
binding_has_held(const Binding *binding)
{
	return binding != NULL && binding->held.start != NULL;
}

#endif
