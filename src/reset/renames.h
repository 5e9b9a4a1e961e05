/*
 * renames.h
 *		Keeping a collection's renamed columns through a reset.
 */
#ifndef FLOWRULES_RESET_RENAMES_H
#define FLOWRULES_RESET_RENAMES_H

#include "reset/step.h"

extern TaskFacts *gather_renames(StepContext *context, Collection *collection,
								 const Write *write, const Release *release);
extern List *decide_renames(TaskFacts *facts);
extern void apply_renames(const StepContext *context, Collection *collection,
						  const TaskFacts *facts, const List *actions);

#endif
