/*
 * apply.h
 *		Carrying out the actions for a spec.
 */
#ifndef FLOWRULES_RESET_APPLY_H
#define FLOWRULES_RESET_APPLY_H

#include "reset/step.h"

extern text *revise_task(const TaskFacts *task, const List *actions);
extern void apply_to_live(const StepContext *context, const TaskFacts *task,
						  const List *actions);
extern void record_actions(const StepContext *context, const TaskFacts *task,
						   const List *actions, FlowId pub_id);
extern void wake_controller(const StepContext *context, const LiveSpec *live);

#endif
