/*
 * decide.h
 *		Turning a task's facts into actions.  None of this runs a query or raises an error.
 */
#ifndef FLOWRULES_DECIDE_H
#define FLOWRULES_DECIDE_H

#include "reset/facts.h"

/* Why an action is taken.  messages.c has the words for each. */
typedef enum Reason
{
	/* An entry moves. */
	REASON_LIFTED,
	REASON_PUT_IN_FIELDS,
	REASON_MOVED_WITH_HOLD,
	REASON_AGENT_DROPPED,
	REASON_CLIENT_DROPPED,
	REASON_DASHBOARD_DROPPED,
	REASON_OWED,
	REASON_CALLER_EXCLUDED,
	REASON_STALE_ENTRY,
	REASON_PARENT_EXCLUDED,
	REASON_PARENT_FREED,
	REASON_TIDIED,
	REASON_MALFORMED_DROPPED,

	/* A hold moves. */
	REASON_KEPT,
	REASON_HELD,
	REASON_RETURNING,
	REASON_RESTORED,
	REASON_RESTORED_AT_ONCE,
	REASON_LAPSED,
	REASON_ABORTED,
	REASON_DISABLING,
	REASON_DISABLED,
	REASON_REMOVED,
	REASON_GONE,
	REASON_NEW_SETTINGS,
	REASON_RELEASED,
	REASON_HOLD_RELEASED,
	REASON_DETACHED,
	REASON_POLICY_ENDED,

	/* A build is wrong. */
	REASON_BUILD_REFUSED,
	REASON_REWOUND,
	REASON_POLICY_TAKEN_BACK,
	REASON_OVERTAKEN,
	REASON_EXPOSED,

	/* A model is refused. */
	REASON_MALFORMED,
	REASON_NUL,
	REASON_NEW_IN_DRAFT,
	REASON_NO_SUCH_FIELD,
	REASON_UNACCOUNTED,
	REASON_OUTDATED,
	REASON_NO_ROOM,

	/* A reset needs something, or is in for something. */
	REASON_GIVEN_PATH,
	REASON_GIVEN_COUNTER,
	REASON_ABORT_ACCEPTED,
	REASON_CONSENT_USED,
	REASON_ABORT_BLOCKS,
	REASON_NEW_KEY_BLOCKS,
	REASON_NULL_KEY_BLOCKS,
	REASON_GROUP_BY_BLOCKS,
	REASON_EDIT_BLOCKS,
	REASON_MAY_DISABLE,
	REASON_WILL_KEEP,

	/* A return needs something. */
	REASON_COLUMN_FILLED,
	REASON_COLUMN_GAP,
	REASON_RETURN_ACCEPTED,
	REASON_WOKEN,

	/* The rest. */
	REASON_KEPT_AGAIN,
	REASON_UNPREDICTABLE,
	REASON_TOO_LARGE,
	REASON_RENAME_KEPT,
	REASON_RENAME_COLLIDES,

	REASONS
} Reason;

typedef enum Effect
{
	DO_MOVE = 1 << 0, /* the entry, to "place" */
	DO_TIDY = 1 << 1,
	DO_SET_PATH = 1 << 2,
	DO_SET_COUNTER = 1 << 3,
	DO_DISABLE_BINDING = 1 << 4,
	DO_ENABLE_BINDING = 1 << 5,
	DO_DISABLE_TASK = 1 << 6,
	DO_ENABLE_TASK = 1 << 7,
	DO_REBUILD = 1 << 8,
	DO_REWIND = 1 << 9,
	DO_REFUSE = 1 << 10, /* the submission or the commit */
	DO_BLOCK = 1 << 11,	 /* only say so: it is the agent that refuses */
	DO_USE_CONSENT = 1 << 12
} Effect;

/* Those that change the model. */
#define DO_EDIT \
	(DO_MOVE | DO_TIDY | DO_SET_PATH | DO_SET_COUNTER | DO_DISABLE_BINDING | \
	 DO_ENABLE_BINDING | DO_DISABLE_TASK | DO_ENABLE_TASK)

typedef struct Action
{
	Reason reason;
	BindingFacts *binding; /* NULL if it is about the task */
	EntryFacts *entry;	   /* NULL if it is about more than an entry */
	int effects;
	EntryPlace place;
	HoldState state; /* to move the entry's hold to, or HOLD_NONE */
	uint32 counter;
	bool observed; /* it is only to be logged, and has no effects */
} Action;

/* The actions that have been decided on so far. */
typedef struct Decision
{
	TaskFacts *task;
	List *actions;
} Decision;

#define add_action(decision, ...) \
	((decision)->actions = lappend((decision)->actions, palloc_copy(Action, __VA_ARGS__)))

/* decide.c */
extern List *decide_task(TaskFacts *task);
extern List *apply_mode(const TaskFacts *task, const List *actions);
extern int actions_effects(const List *actions);

/* place.c: where does this entry belong? */
extern bool may_be_lifted(const Entry *entry, const Grounds *grounds);
extern EntryPlace next_place(const TaskFacts *task, const BindingFacts *binding,
							 const EntryFacts *entry);
extern bool is_taken_out(const TaskFacts *task, const EntryFacts *entry);
extern bool parent_is_excluded(const ParentFacts *parent, int recommended_depth);

/* hold.c: what does its hold do next? */
extern HoldState next_hold_state(const EntryFacts *entry, const BindingFacts *binding,
								 bool awaits_build);

/* duties.c: what else does this step owe? */
extern void decide_refusals(Decision *decision, BindingFacts *binding);
extern void decide_build(Decision *decision);
extern void decide_reset_duties(Decision *decision, BindingFacts *binding);
extern void decide_return_duties(Decision *decision, BindingFacts *binding);
extern void decide_rebuild(Decision *decision);

#endif
