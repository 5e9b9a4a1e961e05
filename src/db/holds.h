/*
 * holds.h
 *		Holds, and what is known of each task and of each collection's latest reset.
 */
#ifndef FLOWRULES_HOLDS_H
#define FLOWRULES_HOLDS_H

#include "db/events.h"

typedef enum HoldState
{
	HOLD_NONE, /* not opened yet; never stored */

	HOLD_KEPT,
	HOLD_HELD,
	HOLD_LAPSED,
	HOLD_RETURNING, /* from here on, the entry has been put back and awaits a build */
	HOLD_ABORTED,
	HOLD_DISABLING,

	/* A hold in one of these states is closed. */
	HOLD_RESTORED,
	HOLD_DISABLED,
	HOLD_SUPERSEDED,
	HOLD_RELEASED,

	HOLD_STATES
} HoldState;

typedef struct Hold
{
	int64 id;		   /* zero until it is stored */
	const char *owner; /* a materialization; for a projection, its collection */
	Binding *binding;
	Entry entry;
	HoldState state;
	TimestampTz changed_at;
	FlowId build_id;		/* the task's last build when the state was set */
	FlowId returned_pub_id; /* a copy from before this lacks the entry, or its counter */
	uint32 backfill;		/* the counter that flowrules set for it, if any */
	int rebuilds;			/* how often a sweep has asked for its build again */
	bool followed;			/* it is closed, and its entry is still in the model */
	bool in_doubt;			/* a copy may lack the entry by accident */
	bool is_dormant;		/* its binding or task is disabled, so it cannot fall due */
	bool is_due;
	bool changed; /* since it was read */
} Hold;

typedef struct TaskState
{
	RuleMode mode;
	const char *grace;
	bool consented;			  /* by accept_reset() */
	TimestampTz behind_since; /* what happened after this may have gone unseen */
	const char *behind_ids;	  /* the rows that say so, as an array */

	/* Between these two publications, nothing happened to the model but returns. */
	FlowId returns_since;
	FlowId returns_until;
} TaskState;

typedef struct Reset
{
	const char *collection;
	const char *journals;
	FlowId pub_id; /* zero if flowrules did not see it happen */
	const char *schema_digest;
	bool has_schema;	   /* the first real schema has come, and the clock runs */
	TimestampTz schema_at; /* since when; zero to start the clock afresh */
	bool had_writers;	   /* some task wrote the collection */
	bool is_idle;		   /* and none that runs does now, so the clock stands still */
	bool changed;		   /* since it was read */
} Reset;

static inline bool
hold_state_is_open(HoldState state)
{
	return state >= HOLD_KEPT && state < HOLD_RESTORED;
}

extern const char *hold_state_name(HoldState state);
extern List *state_holds(const char *owner, const List *collections);
extern List *state_holders(const List *collections);
extern List *state_holds_for_sweep(const char *owner);
extern void state_save_holds(const List *holds, FlowId pub_id);
extern TaskState state_of_task(const char *name);
extern void state_save_task(const char *name, const TaskState *state);
extern void state_mark_behind(const List *names);
extern void state_catch_up(const char *name, const TaskState *state);
extern void state_use_consent(const char *name);
extern List *state_resets(const List *collections);
extern void state_save_resets(const List *resets);
extern void state_forget_reset(const char *collection);
extern List *state_to_sweep(const char *kind);
extern bool state_finish_sweep(void);

#endif
