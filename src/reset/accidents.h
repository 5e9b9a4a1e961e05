/*
 * accidents.h
 *		Which entries a binding has, counting those that it has lost by accident.
 */
#ifndef FLOWRULES_RESET_ACCIDENTS_H
#define FLOWRULES_RESET_ACCIDENTS_H

#include "reset/versions.h"

typedef struct Accidents Accidents;

extern Accidents *accidents_begin(StepContext *context, const TaskInput *input,
								  const TaskFacts *task, const Versions *versions);
extern bool accidents_may_concern(const Accidents *accidents, const Binding *binding);
extern void accidents_list_entries(Accidents *accidents, BindingFacts *binding);
extern List *accidents_owed(const Accidents *accidents);
extern List *accidents_orphans(const Accidents *accidents);

#endif
