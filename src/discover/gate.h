/*
 * gate.h
 *		Gate: stops a capture's auto-discovers for as long as they could only do harm.
 */
#ifndef FLOWRULES_DISCOVER_GATE_H
#define FLOWRULES_DISCOVER_GATE_H

#include "db/events.h"
#include "db/gates.h"

/* A capture that the agent has written or deleted in this commit. */
typedef struct GatedWrite
{
	const Write *write;
	Cause cause;
	bool is_auto_discover;
} GatedWrite;

extern void gate_write(const GatedWrite *gated);
extern void gate_sweep(LiveSpec *live);
extern Gate gate_after_discover(LiveSpec *live, const text *status);
extern bool note_host_interval(Gate *gate, GateState earlier, const text *status);
extern const text *wanted_status(const Gate *gate, const text *status);

#endif
