/*
 * gather.h
 *		Gathering the facts of a materialization for one step.
 */
#ifndef FLOWRULES_RESET_GATHER_H
#define FLOWRULES_RESET_GATHER_H

#include "reset/versions.h"

/* gather.c */
extern TaskFacts *gather_task(StepContext *context, const TaskInput *input);
extern BindingFacts *add_orphan(TaskFacts *task, Binding *binding, const Entry *entry,
								Hold *hold);

/* entry_facts.c */
extern void fetch_facts(StepContext *context, TaskFacts *task, const Versions *versions);

#endif
