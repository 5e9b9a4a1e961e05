/*
 * step.h
 *		One step for one materialization: gather its facts, decide, and apply the actions.
 */
#ifndef FLOWRULES_STEP_H
#define FLOWRULES_STEP_H

#include "db/drafts.h"
#include "db/publications.h"
#include "db/rights.h"
#include "db/settings.h"
#include "reset/decide.h"

/* The lines that the agent adds to a spec's history for each entry that it deletes. */
#define AGENT_REMOVED_EXCLUSION \
	"- removed dropped exclude projection %s of source collection %s"
#define AGENT_REMOVED_PROJECTION "- removed projection %s: %s, which is no longer in the schema"

/* What the specs of one draft, commit or turn of a sweep have in common. */
typedef struct StepContext
{
	Step step;
	Cause cause;
	Collections *collections;
	const FlowPublication *publication; /* that is being committed */
	bool draft_was_edited;				/* by Prepare, now or earlier */
	NameMap *owed;						/* see owed.c; NULL if nothing is */
	List *users;	  /* the Rights of the draft's owner and submitter; NIL for an operator */
	bool as_enforced; /* decide as in mode enforce, for the preview */
	bool is_paused;
} StepContext;

/* The holds that release() gives up.  Either name may be NULL, for any. */
typedef struct Release
{
	const char *collection;
	const char *field;
} Release;

/* A materialization to look at. */
typedef struct TaskInput
{
	const char *name;
	LiveSpec *live;			  /* locked, unless the step only looks; NULL if there is none */
	const Write *write;		  /* if the agent wrote it in this transaction */
	const DraftSpec *drafted; /* if the step is about a draft that has it */
	const List *collections;  /* NIL, or else only its bindings of these are in question */
	const Release *release;
	const List *added; /* a StoredEntry for each binding that exclude_field() adds to */
} TaskInput;

extern StepContext *step_begin(Step step);
extern bool step_may_edit(const StepContext *context, const char *name);
extern RuleMode step_mode(const StepContext *context, const char *name);
extern bool release_covers(const Release *release, const Hold *hold);
extern List *catch_up_task(Step step, TaskInput input, LockWait wait);

#endif
