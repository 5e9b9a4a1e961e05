/*
 * pause.h
 *		What Settle notes during a pause.
 */
#ifndef FLOWRULES_RESET_PAUSE_H
#define FLOWRULES_RESET_PAUSE_H

#include "reset/step.h"

extern void note_while_paused(const StepContext *context, const TaskFacts *task);
extern void note_renames_while_paused(const TaskFacts *facts, const List *actions);

#endif
