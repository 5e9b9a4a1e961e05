/*
 * revision.h
 *		Collecting changes to a materialization's model, and splicing them in.
 */
#ifndef FLOWRULES_MODEL_REVISION_H
#define FLOWRULES_MODEL_REVISION_H

#include "model/materialization.h"

typedef struct Revision Revision;

extern Revision *revision_begin(Task *task);
extern void revision_lift(Revision *revision, Binding *binding, const Entry *entry);
extern void revision_put_back(Revision *revision, Binding *binding, const Entry *entry,
							  Binding *original);
extern void revision_set_backfill(Revision *revision, Binding *binding, int64 counter);
extern void revision_disable_binding(Revision *revision, Binding *binding);
extern void revision_disable_task(Revision *revision);
extern bool revision_is_empty(const Revision *revision);
extern text *revision_finish(Revision *revision, List **cuts);

/* round_trip.c */
extern bool revision_changes_nothing(const text *before, const text *after);

#endif
