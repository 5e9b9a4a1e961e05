/*
 * catch_up.h
 *		A sweep's turn for one draft, collection or task.
 *
 * Each is a Subxact whose argument is the name.  It first looks without a lock, since nearly
 * always there is nothing to do, and raises lock_not_available if it would have to wait.
 */
#ifndef FLOWRULES_CATCH_UP_H
#define FLOWRULES_CATCH_UP_H

#include "reset/step.h"

extern bool sweep_draft(void *draft_id);
extern bool sweep_collection(void *name);
extern bool sweep_task(void *name);

extern List *catch_up_collection(Step step, const char *name, const Release *release,
								 LockWait wait);

#endif
