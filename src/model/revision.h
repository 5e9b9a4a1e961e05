/*
 * revision.h
 *		Collecting changes to a materialization's model, and splicing them in.
 */
#ifndef FLOWRULES_MODEL_REVISION_H
#define FLOWRULES_MODEL_REVISION_H

#include "model/entries.h"

typedef struct Revision Revision;

extern Revision *revision_begin(TaskModel *task);
extern void revision_move(Revision *revision, Binding *binding, const Entry *entry,
						  EntryPlace place);
extern void revision_tidy(Revision *revision, Binding *binding);
extern void revision_order_like(Revision *revision, Binding *binding, const Binding *original);
extern void revision_set_path(Revision *revision, Binding *binding, Span path);
extern void revision_set_counter(Revision *revision, Binding *binding, uint32 counter);
extern void revision_set_disabled(Revision *revision, Binding *binding, bool disabled);
extern void revision_set_task_disabled(Revision *revision, bool disabled);
extern text *revision_finish(Revision *revision);

#endif
