/*
 * settle.h
 *		Settle's judgement of one materialization, which a commit and a sweep share.
 */
#ifndef FLOWRULES_RULES_SETTLE_H
#define FLOWRULES_RULES_SETTLE_H

#include "rules/settling.h"

/* settle_entries.c */
extern void settle_task(Settling *settling, const List *lifts);
extern void settle_missed_exclusions(Settling *settling, Task *before, Task *committed,
									 bool submitted);
extern void settle_lift(Settling *settling, Holding *holding);

/* settle_holds.c */
extern void settle_holds(Settling *settling);
extern bool settle_user_left_out(Settling *settling, Binding *binding, const Entry *entry);

/* policy.c */
extern bool finish_with_policies(Settling *settling);

/* catch_up.c */
extern bool catch_up_draft(FlowId draft_id, Wait wait);
extern bool catch_up_collection(const char *name);
extern Settling *settling_of_stored(Scene *scene, const char *name, Wait wait);

#endif
