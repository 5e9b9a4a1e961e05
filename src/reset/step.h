/*
 * step.h
 *		One step for one materialization: gather its facts, decide, and apply the actions.
 */
#ifndef FLOWRULES_STEP_H
#define FLOWRULES_STEP_H

#include "db/drafts.h"
#include "db/rights.h"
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
	List *deleted;						/* the materializations that the draft deletes */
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

/* The models of a task that a step compares, and which binding is which. */
typedef struct Versions
{
	Author author;
	TaskModel *model; /* the one whose entries are to be placed */
	TaskModel *live;  /* before this step; it has no bindings if there was none */

	/* If a user has drafted the task. */
	TaskModel *drafted; /* in a draft's step, the same as "model" */
	bool has_expect_pub_id;
	bool is_outdated;  /* an amendment came after the agent had checked that id */
	bool is_prepared;  /* it is just as Prepare left it */
	const char *notes; /* that Prepare left with it */

	/* For each binding of "model", by its index; any may be NULL. */
	Binding **as_drafted;
	Binding **origins; /* in "live", the one that it was copied from */
	Binding **tables;  /* in "live", the one with the same resource */
} Versions;

/* step.c */
extern StepContext *step_begin(Step step);
extern bool step_may_edit(const StepContext *context, const char *name);
extern RuleMode step_mode(const StepContext *context, const char *name);
extern bool release_covers(const Release *release, const Hold *hold);
extern List *catch_up_task(Step step, TaskInput input, LockWait wait);

/* versions.c */
extern Versions *versions_read(const StepContext *context, const TaskInput *input);

/* accidents.c */
typedef struct Accidents Accidents;

extern Accidents *accidents_begin(StepContext *context, const TaskInput *input,
								  const TaskFacts *task, const Versions *versions);
extern bool accidents_may_concern(const Accidents *accidents, const Binding *binding);
extern void accidents_list_entries(Accidents *accidents, BindingFacts *binding);
extern bool accident_is_plausible(const Versions *versions, const EntryFacts *entry);
extern List *accidents_orphans(const Accidents *accidents);

/* gather.c */
extern TaskFacts *gather_task(StepContext *context, const TaskInput *input);
extern BindingFacts *add_orphan(TaskFacts *task, Binding *binding, const Entry *entry,
								Hold *hold);

/* entry_facts.c */
extern void fetch_facts(StepContext *context, TaskFacts *task, const Versions *versions);

/* apply.c */
extern text *revise_task(const TaskFacts *task, const List *actions);
extern void apply_to_live(const StepContext *context, const TaskFacts *task,
						  const List *actions);
extern void record_actions(const StepContext *context, const TaskFacts *task,
						   const List *actions, FlowId pub_id);
extern void wake_controller(const StepContext *context, const LiveSpec *live);

/* pause.c */
extern void note_while_paused(const StepContext *context, const TaskFacts *task);
extern void note_renames_while_paused(const TaskFacts *facts, const List *actions);

/* renames.c */
extern TaskFacts *gather_renames(StepContext *context, Collection *collection,
								 const Write *write, const Release *release);
extern List *decide_renames(TaskFacts *facts);
extern void apply_renames(const StepContext *context, Collection *collection,
						  const TaskFacts *facts, const List *actions);

/* messages.c */
#define LEFT_TO_AGENT "The draft is left for the agent to answer. "

extern char *action_sentence(const TaskFacts *task, const Action *action);
extern char *actions_history(const TaskFacts *task, const List *actions);
extern List *actions_events(const TaskFacts *task, const List *actions);
extern ErrorData *actions_refusal(const TaskFacts *task, const List *actions);

#endif
