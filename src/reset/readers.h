/*
 * readers.h
 *		Settle for the tasks that read a committed collection, but were not written themselves.
 */
#ifndef FLOWRULES_READERS_H
#define FLOWRULES_READERS_H

#include "reset/step.h"

typedef struct Readers Readers;

extern Readers *readers_find(StepContext *context, List *collections);
extern bool readers_include(const Readers *readers, const char *name);
extern void settle_readers(Readers *readers, const List *writes);
extern void decline_unreadable(const StepContext *context, const TaskFacts *task);

#endif
