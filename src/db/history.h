/*
 * history.h
 *		A spec's history, and amending a live spec.
 */
#ifndef FLOWRULES_HISTORY_H
#define FLOWRULES_HISTORY_H

#include "db/events.h"
#include "db/live_specs.h"

/* How flowrules' part of a history row's detail, or of a draft's, begins. */
#define SIGNATURE "flowrules: "

typedef struct HistoryRow
{
	FlowId pub_id;
	TimestampTz published_at;
	const char *detail; /* never NULL */
	bool by_system;
	bool is_new; /* added in this transaction */
	StoredJson spec;
} HistoryRow;

typedef struct Amendment
{
	const LiveSpec *live;	/* as it stands now, and locked */
	const LiveSpec *before; /* as it stood before the agent wrote it just now, if it did */
	const text *spec;	   /* NULL to leave the model, and only add to its latest history row */
	const char *reason;	   /* for the spec's owner, or NULL */
	const NameSet *untrue; /* lines of the agent's own history row that no longer hold */
	bool keeps_pub_id;	   /* the model means what it meant before this transaction */
	bool rebuild;		   /* the built spec no longer follows from the model */
	bool rewind;		   /* and must not run meanwhile */
} Amendment;

extern HistoryRow *host_history_at(const LiveSpec *live, FlowId pub_id);
extern HistoryRow *host_history_before(const LiveSpec *live, FlowId pub_id);
extern List *host_history_after(const LiveSpec *live, FlowId pub_id);
extern void host_delete_history(const LiveSpec *live);
extern FlowId amend(const Amendment *amendment);
extern void amend_if_overtaken(const Write *write, const Cause *cause);

#endif
