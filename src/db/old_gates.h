/*
 * old_gates.h
 *		What release 0.2.0 stored of captures, for its conversion.
 */
#ifndef FLOWRULES_DB_OLD_GATES_H
#define FLOWRULES_DB_OLD_GATES_H

#include "db/live_specs.h"

/* A gate without findings. */
typedef struct OldGate
{
	const char *capture;
	List *roots; /* the streams of a file source that discovers had returned */
} OldGate;

extern List *state_old_gates(void);
extern Row *state_first_trace(void);
extern const text *host_model_before_trace(const LiveSpec *capture, const Row *trace);

#endif
