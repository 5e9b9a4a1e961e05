/*
 * settling.h
 *		One materialization while its holds are being settled.
 *
 * Decisions are gathered here, and carried out together by settling_finish(): one amendment,
 *then the holds, then the events.
 */
#ifndef FLOWRULES_RULES_SETTLING_H
#define FLOWRULES_RULES_SETTLING_H

#include "lib/stringinfo.h"

#include "model/revision.h"
#include "rules/outlook.h"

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

typedef struct Settling
{
	Scene *scene;
	const char *name;
	LiveSpec *task; /* locked; NULL if it has been deleted */
	Task *model;
	const Write *write; /* if the agent wrote the task in this transaction */
	List *holdings;
	Revision *revision;
	bool rebuild;
	bool rewind;

	struct SettlingState *state;
} Settling;

extern Scene *scene_create(void);
extern Settling *settling_begin(Scene *scene, const char *name, LiveSpec *task,
								const Write *write, const List *holds);
extern void settling_check(const Settling *settling);
extern bool settling_finish(Settling *settling);

extern RuleMode settling_mode(Settling *settling);
extern Task *settling_submitted(Settling *settling);
extern Binding *settling_binding_before(Settling *settling, Binding *binding);
extern Binding *settling_binding_seen(Settling *settling, Binding *binding);
extern bool settling_built_since_reset(const Settling *settling, const Outlook *collection);
extern Task *history_model(HistoryRow *row);
extern Holding *settling_find(const Settling *settling, const Binding *binding,
							  const Entry *entry);
extern Holding *settling_open(Settling *settling, Binding *binding, const Entry *entry);

extern char *describe_entry(const Binding *binding, const Entry *entry);
extern void settling_explain(Settling *settling, const char *sentence);
extern void settling_log(Settling *settling, Event event);
extern void settling_move(Settling *settling, Holding *holding, HoldState state,
						  const char *sentence);
extern void settling_put_back(Settling *settling, Holding *holding, HoldState state,
							  const char *sentence);

#endif
