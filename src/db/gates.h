/*
 * gates.h
 *		The stored gates.
 */
#ifndef FLOWRULES_DB_GATES_H
#define FLOWRULES_DB_GATES_H

#include "db/live_specs.h"

typedef enum GateState
{
	GATE_OPEN,		  /* and has never been closed, so any interval is the host's own */
	GATE_REOPENED,	  /* open, but a stale status may still bring Gate's interval back */
	GATE_LEFT_CLOSED, /* the rule no longer applies, so an operator may open it */
	GATE_UP_TO_DATE,  /* closed, because a file source has nothing more to find */
	GATE_CLOSED		  /* because the capture has hand-written bindings */
} GateState;

typedef struct Gate
{
	const char *name; /* NULL if none is stored */
	GateState state;
	const char *image;
	const char *config;		   /* a digest */
	FlowId pub_id;			   /* of the latest model that Gate has seen */
	const char *host_interval; /* what the status had before Gate's */
} Gate;

static inline bool
gate_is_open(GateState state)
{
	return state == GATE_OPEN || state == GATE_REOPENED;
}

/* Is the gate closed, with every status that its controller writes corrected to keep it so? */
static inline bool
gate_is_enforced(GateState state)
{
	return state == GATE_UP_TO_DATE || state == GATE_CLOSED;
}

extern Gate state_gate(FlowId live_spec_id);
extern void state_save_gate(FlowId live_spec_id, const Gate *gate);
extern bool state_gate_is_older(FlowId live_spec_id, const char *moment);

#endif
