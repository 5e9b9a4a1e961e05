/*
 * settling.h
 *		One materialization while its holds are being settled.
 *
 * Decisions are gathered here, and carried out together by settling_finish().
 */
#ifndef FLOWRULES_RULES_HOLDS_SETTLING_H
#define FLOWRULES_RULES_HOLDS_SETTLING_H

#include "lib/stringinfo.h"

#include "model/revision.h"
#include "rules/common/outlook.h"
#include "rules/common/words.h"

/* What the materializations of one commit, or of one step of a sweep, have in common. */
typedef struct Scene
{
	Cause cause;
	Outlooks *outlooks;
	bool is_commit;
	const FlowPublication *publication; /* of a user's draft, if that is being committed */
} Scene;

/* A hold, and where it stands in the stored model. */
typedef struct Holding
{
	Hold *hold;
	Binding *binding; /* NULL if it is gone */
	Outlook *collection;
	bool just_lifted; /* from the draft that is being committed */
	bool changed;
} Holding;

/* An event that waits for its hold's id, and for the amendment's. */
typedef struct PendingEvent
{
	Event event;
	const Hold *hold;
} PendingEvent;

typedef struct Settling
{
	Scene *scene;
	const char *name;
	LiveSpec *task; /* locked; NULL if it has been deleted */
	Task *model;
	const Write *write; /* if the agent wrote the task in this transaction */
	List *holdings;
	NameMap *by_entry; /* those that have a binding, by entry_key() */

	/* What has been decided so far. */
	Revision *revision;
	StringInfoData reasons;
	List *events;
	bool rebuild;
	bool rewind;
	bool lacks_edge; /* an entry went back into a disabled binding */

	/* Read on first use. */
	bool knows_mode;
	RuleMode mode;
	bool knows_submitted;
	Task *submitted;
	const DraftSpec *drafted; /* the row that it came from */
	Task *before;
	Task *seen;
	NameMap *built_names;
	NameMap *built_names_before;
} Settling;

/* settling.c */
extern Scene *scene_create(void);
extern Settling *settling_begin(Scene *scene, const char *name, LiveSpec *task,
								const Write *write, const List *holds);
extern void settling_check(const Settling *settling);
extern RuleMode settling_mode(Settling *settling);
extern Holding *settling_find(const Settling *settling, const Binding *binding,
							  const Entry *entry);
extern Holding *settling_open(Settling *settling, Binding *binding, const Entry *entry);
extern char *describe_entry(const Binding *binding, const Entry *entry);
extern char *subject_of(const Holding *holding);
extern void settling_explain(Settling *settling, const char *sentence);
extern void settling_log(Settling *settling, Event event);
extern void settling_report(Settling *settling, const Holding *holding, const char *action,
							const char *sentence);
extern void settling_move(Settling *settling, Holding *holding, HoldState state,
						  const char *sentence);
extern void settling_supersede(Settling *settling, Holding *holding, const char *reason);
extern void settling_put_back(Settling *settling, Holding *holding, HoldState state,
							  const char *sentence);

/* versions.c */
extern Task *history_model(HistoryRow *row);
extern Task *settling_submitted(Settling *settling);
extern Task *settling_model_before(Settling *settling);
extern Binding *settling_binding_before(Settling *settling, Binding *binding);
extern bool settling_submitter_saw(Settling *settling, const Holding *holding);
extern bool settling_built_since_reset(Settling *settling, const Outlook *collection);
extern bool settling_built_since_reset_before(Settling *settling, const Outlook *collection);

/* finish.c */
extern bool settling_finish(Settling *settling);

#endif
