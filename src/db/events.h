/*
 * events.h
 *		The log, and the steps whose errors are only logged.
 */
#ifndef FLOWRULES_EVENTS_H
#define FLOWRULES_EVENTS_H

#include "db/query.h"

/* What set a rule off.  Any of the ids may be zero. */
typedef struct Cause
{
	FlowId pub_id;
	FlowId publication_id;
	FlowId draft_id;
} Cause;

typedef struct Event
{
	const char *name;
	const char *action;
	const char *detail;
	const char *collection;
	const char *field;
	const char *value; /* JSON that would otherwise be hard to get back */
	int64 hold_id;
	bool observed; /* it would have been done, in mode enforce */
	bool once;	   /* leave it out if it only repeats the name's latest event */
} Event;

extern void log_events(const Cause *cause, const List *events);
extern void log_event(const Cause *cause, Event event);
extern void log_failure(const char *rule, const ErrorData *error, const char *name,
						const Cause *cause);
extern bool try_step(const char *rule, Subxact step, void *arg, const char *name,
					 const Cause *cause);

#endif
