/*
 * holds.h
 *		Holds: the record of each entry whose field is missing.
 */
#ifndef FLOWRULES_HOLDS_H
#define FLOWRULES_HOLDS_H

#include "db/query.h"
#include "model/entries.h"

typedef enum HoldState
{
	HOLD_NONE, /* there is no open hold; never stored */

	HOLD_KEPT,
	HOLD_HELD,
	HOLD_LAPSED,
	HOLD_RETURNING,
	HOLD_ABORTED,
	HOLD_DISABLING,

	/* A hold in one of these states is closed. */
	HOLD_RESTORED,
	HOLD_DISABLED,
	HOLD_SUPERSEDED,
	HOLD_RELEASED
} HoldState;

typedef struct Hold
{
	int64 id;		   /* zero until it is stored */
	const char *owner; /* a materialization; for a projection, its collection */
	Binding *binding;  /* as it was last seen */
	Entry entry;
	HoldState state;
	TimestampTz changed_at; /* when it got that state */
	bool policy_stands;		/* it closed as disabled, and its entry must still not be lifted */
	bool is_dormant;		/* its binding or task is disabled, so it cannot fall due */
	bool is_due;			/* known only to a sweep */
	int rebuilds;			/* how often a sweep has asked for its build again */
} Hold;

static inline bool
hold_state_is_closed(HoldState state)
{
	return state == HOLD_RESTORED || state == HOLD_DISABLED || state == HOLD_SUPERSEDED ||
		   state == HOLD_RELEASED;
}

static inline bool
hold_is_open(const Hold *hold)
{
	return hold != NULL && !hold_state_is_closed(hold->state);
}

extern List *state_holds(const char *owner, const List *collections);
extern List *state_holds_for_sweep(const char *owner);
extern List *state_holders(const List *collections);
extern List *state_holders_of_entry(const char *collection, const Entry *entry);
extern void state_add_hold(Hold *hold, FlowId pub_id);
extern void state_change_hold(const Hold *hold);

#endif
