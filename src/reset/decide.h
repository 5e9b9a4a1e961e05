/*
 * decide.h
 *		The facts that a decision about a task reads, and the actions that it returns.
 */
#ifndef FLOWRULES_DECIDE_H
#define FLOWRULES_DECIDE_H

#include "db/drafts.h"
#include "db/history.h"
#include "db/holds.h"
#include "db/lifts.h"
#include "db/pending.h"
#include "db/probe.h"

typedef enum Step
{
	STEP_DRAFT,	  /* Prepare, Undo's explanation and the preview: fields are predicted */
	STEP_COMMIT,  /* Settle */
	STEP_SWEEP,	  /* Sweep */
	STEP_RELEASE, /* release() */
	STEP_DETACH	  /* detach() */
} Step;

typedef enum Presence
{
	FIELD_UNKNOWN,
	FIELD_MISSING,
	FIELD_PRESENT
} Presence;

/* What the user who submitted the model meant by having an entry, or by lacking it. */
typedef enum Author
{
	AUTHOR_NONE, /* nobody submitted the model */
	AUTHOR_HAS_IT,
	AUTHOR_COULD_NOT_SEE, /* it was lifted when they made their copy */
	AUTHOR_IN_DOUBT,	  /* it may have been */
	AUTHOR_REMOVED_IT
} Author;

typedef struct EntryFacts
{
	Entry entry;		   /* in its latest form */
	const Entry *in_model; /* NULL if the model lacks it */
	Hold *hold;			   /* open, or closed and followed; or NULL */
	Presence field;
	const char *doubt; /* why that is unknown */
	Author author;

	bool was_there;		   /* the live binding had it before this step */
	bool vouched;		   /* it counts as if it had: see vouch_for() */
	bool lifted;		   /* from the draft that is published */
	bool deleted;		   /* by the agent, for want of its field */
	bool left_in_build;	   /* an exclusion that the committed model has lost, to whomever */
	bool left_in_pause;	   /* an entry that a user's publication lost during a pause */
	bool ended_in_pause;   /* its binding was removed then, or it was contradicted */
	bool contradicted;	   /* the opposite entry, or a field of that name, takes its place */
	bool no_projection;	   /* nothing at all has its field's name */
	bool removed_by_draft; /* its field would be gone even without the reset */
	bool built_since;	   /* the task has been built since its hold last moved */
	bool admitted_early;   /* documents could have the field before it was a projection */
	bool inside_parent;	   /* the running build selects a parent that a fresh one would not */
	bool exposed;		   /* the running build selects the field */
} EntryFacts;

typedef struct BindingFacts
{
	Binding *binding; /* in the model; if it is gone, as it was */
	Binding *before;  /* in the live model before this step, or NULL */
	List *entries;	  /* those in question */
	Policy policy;
	bool is_gone; /* or its collection, or its task */
	bool runs;
	bool from_file; /* submitted with no path and no expect_pub_id, so it is no copy */

	/* Its collection. */
	bool is_reset;		   /* by this draft or commit */
	bool in_reset;		   /* a requirement may be lifted now */
	bool gets_placeholder; /* from this draft */
	bool rekeyed;		   /* by this draft, in a way that changes the table's key */

	Span live_path;		 /* by which the agent would find it in the built spec */
	bool agent_finds_it; /* the drafted binding has that path */

	uint32 backfill;
	uint32 built_backfill; /* the counter that runs */
	uint32 least_backfill; /* the highest that flowrules has set and its author has not seen */
	bool missed_backfill;  /* it was built after a reset with its old counter */
	bool raised_for_reset; /* by the agent, in the build that is being committed */
} BindingFacts;

/* A materialization; or a collection, whose projections are the entries of one binding. */
typedef struct TaskFacts
{
	const char *name;
	Step step;
	TaskState state;
	List *bindings; /* those in question */

	const char *too_many; /* why the entries on reset collections are left out, if they are */
	bool built;			  /* by the agent, in this transaction */
	bool submitted;		  /* by a user, in the draft */
	bool is_new;
	bool only_returns_since; /* nothing else has happened since its draft's expect_pub_id */
	bool is_failing;		 /* its controller is backing off */

	/* The rest is for Apply. */
	LiveSpec *live;	   /* NULL if there is no such spec */
	LiveSpec *deleted; /* its row, if this transaction has deleted it */
	LiveSpec *before;
	TaskModel *model;
	TaskModel *model_before;
	const CollectionModel *collection;
	bool has_holds;		  /* that are open, or about to be */
	bool unchecked;		  /* it was submitted without expect_pub_id */
	List *missed_commits; /* publications whose lifts are among the facts */
} TaskFacts;

/* The rows of the tables in decide.c, in their order. */
typedef enum Rule
{
	RULE_HAND_BACK,
	RULE_RELEASE,
	RULE_GONE,
	RULE_CONTRADICTED,
	RULE_REMOVED,
	RULE_IN_DOUBT,
	RULE_UNKNOWN,
	RULE_NEW_CONFIG,

	RULE_NOT_WANTED,
	RULE_COMPLETE_DRAFT,
	RULE_KEEP,
	RULE_HOLD,
	RULE_STILL_HELD,
	RULE_REFUSE_BUILD,
	RULE_REWIND,
	RULE_EXPOSED,
	RULE_KEEP_AGAIN,
	RULE_RETURN,
	RULE_OVERWRITTEN,
	RULE_LEFT_AGAIN,
	RULE_LAPSE,
	RULE_LAPSE_AND_BACKFILL,
	RULE_ABORT,
	RULE_DISABLE,

	RULE_DISABLED,
	RULE_OWN_ENTRY,
	RULE_RESTORED,
	RULE_NEW_IN_DRAFT,
	RULE_NEW_REQUIREMENT,
	RULE_GROUP_BY,
	RULE_NOT_INFERRED,
	RULE_WILL_KEEP,
	RULE_LIFT_FROM_DRAFT,
	RULE_LIFT,

	RULE_PURGE_PARENT,
	RULE_FILL_COLUMN,
	RULE_COLUMN_GAP,

	RULE_KEEP_COUNTER,
	RULE_GIVE_PATH,
	RULE_GIVE_COUNTER,
	RULE_MAY_DISABLE,
	RULE_ABORT_REKEYED,
	RULE_ABORT_ACCEPTED,
	RULE_ABORT_BLOCKS,
	RULE_CONSENT_USED,

	RULE_TOO_MANY,
	RULE_TAKE_BACK_BACKFILL,
	RULE_ADVANCE,
	RULE_BUILD_AGAIN,
	RULE_KEPT_AGAIN,

	RULE_PROJECTION_COLLIDES,
	RULE_KEEP_PROJECTION,
	RULE_PROJECTION_AGAIN,
	RULE_PROJECTION_RESTORED,

	RULES
} Rule;

typedef enum Effect
{
	DO_LIFT = 1 << 0,
	DO_RESTORE = 1 << 1,
	DO_SET_PATH = 1 << 2,
	DO_SET_COUNTER = 1 << 3,
	DO_DISABLE = 1 << 4, /* the binding or the task, as its policy says */
	DO_ADVANCE = 1 << 5, /* the draft's expect_pub_id */
	DO_REBUILD = 1 << 6,
	DO_REWIND = 1 << 7,
	DO_REFUSE = 1 << 8,	 /* the submission or the commit */
	DO_BLOCK = 1 << 9,	 /* only say so: the agent refuses */
	DO_FORGET = 1 << 10, /* stop following a closed hold */
	DO_USE_CONSENT = 1 << 11
} Effect;

#define DO_EDIT (DO_LIFT | DO_RESTORE | DO_SET_PATH | DO_SET_COUNTER | DO_DISABLE)

typedef struct Action
{
	Rule rule;
	int effects;
	HoldState state;	   /* to move the entry's hold to, or HOLD_NONE */
	BindingFacts *binding; /* NULL if it is about the task */
	EntryFacts *entry;	   /* NULL if it is about more than an entry */
	uint32 counter;
	bool observed; /* it is only to be logged */
} Action;

extern List *decide_task(const TaskFacts *task);
extern List *decide_projections(const TaskFacts *collection);
extern bool hold_may_move(HoldState from, HoldState to);
extern bool hold_would_stay(const Hold *hold, bool present);

#endif
