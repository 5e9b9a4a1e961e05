/*
 * room.h
 *		The limit on what flowrules stores for one task.
 */
#ifndef FLOWRULES_RESET_ROOM_H
#define FLOWRULES_RESET_ROOM_H

#include "reset/step.h"

/* Each of many copies of a binding can be owed all its entries. */
#define MAX_RECOVERED_ENTRIES 500000

extern bool reset_needs_too_much_room(const StepContext *context, const TaskModel *model);
extern bool task_outgrows_room(const TaskFacts *task);

#endif
