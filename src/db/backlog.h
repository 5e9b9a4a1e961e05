/*
 * backlog.h
 *		What Settle had to leave for later, and what else a sweep has to look at.
 */
#ifndef FLOWRULES_BACKLOG_H
#define FLOWRULES_BACKLOG_H

#include "db/draft_edits.h"
#include "db/live_specs.h"

/* What one spec has to catch up with. */
typedef struct Backlog
{
	List *marks; /* the ids of its rows in _behind, as text; NIL if it is not behind */
	List *owed;	 /* a StoredEntry for each that the agent dropped during a pause */
	List *kept;	 /* a LiveSpec from before each write that could not even be noted */
} Backlog;

extern Backlog state_backlog(const char *name);
extern void state_mark_behind(const List *names, SpecType type);
extern void state_keep_model(const LiveSpec *before);
extern void state_set_owed(const char *name, const List *entries);
extern void state_clear_backlog(const char *name, const Backlog *backlog);
extern void state_add_exposure(const char *task, Binding *binding, const char *field);

extern List *state_to_sweep(const char *kind);
extern bool state_finish_sweep(void);

#endif
