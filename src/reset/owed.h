/*
 * owed.h
 *		The entries that a pause owes.
 */
#ifndef FLOWRULES_RESET_OWED_H
#define FLOWRULES_RESET_OWED_H

#include "reset/step.h"

extern List *owed_entries(const Backlog *backlog);
extern void owed_remember_task(StepContext *context, const char *task);
extern const List *owed_to_copy(const StepContext *context, const char *task, Binding *copy);

#endif
