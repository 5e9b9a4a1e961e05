/*
 * holds.h
 *		Settle's judgement of one materialization, which a commit and a sweep share.
 */
#ifndef FLOWRULES_RULES_HOLDS_HOLDS_H
#define FLOWRULES_RULES_HOLDS_HOLDS_H

#include "rules/holds/settling.h"

/* judge.c */
extern void settle_task(Settling *settling, const List *lifts);
extern void stop_wrong_build(Settling *settling, const Holding *holding);

/* opening.c */
extern void hold_lifted_entry(Settling *settling, const Lift *lift);
extern void open_hold(Settling *settling, Binding *binding, const Entry *entry);
extern void lift_by_amending(Settling *settling, Holding *holding);
extern bool enforce_or_observe(Settling *settling, Binding *binding, const Entry *entry,
							   const char *action, const char *sentence);

/* requirements.c */
extern void settle_requirement(Settling *settling, Holding *holding, const Entry *in_model,
							   bool present);

/* exclusions.c */
extern void keep_exclusion(Settling *settling, Binding *binding, const Entry *entry,
						   Outlook *collection);
extern void keep_dropped_exclusions(Settling *settling, Binding *binding, Binding *intended);
extern void keep_missed_exclusions(Settling *settling, Task *before, Task *committed,
								   bool submitted);
extern bool settle_exclusion(Settling *settling, Holding *holding, const Entry *in_model,
							 bool present);

/* stranded.c */
extern void hold_stranded_entries(Settling *settling);

/* policy.c */
extern bool finish_with_policies(Settling *settling);

/* disabling.c */
extern bool disable_by_publication(const Settling *settling, const List *due);

/* catch_up.c */
extern bool catch_up_draft(FlowId draft_id, Wait wait);
extern bool catch_up_collection(const char *name);
extern Settling *settling_of_stored(Scene *scene, const char *name, Wait wait);

#endif
