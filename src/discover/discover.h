/*
 * discover.h
 *		The rules that keep hand-written bindings through a discover.
 *
 * A discover drops every binding that the connector did not return.  Gate stops a capture's
 * auto-discovers while that would lose something, Keep takes back one that commits all the same,
 * and Review mends the draft that an interactive discover leaves.
 */
#ifndef FLOWRULES_DISCOVER_H
#define FLOWRULES_DISCOVER_H

#include "db/drafts.h"
#include "db/history.h"
#include "db/pending.h"
#include "db/probe.h"
#include "db/rights.h"

extern void keep_commit(const List *writes, const FlowPublication *publication);
extern void review_discover(const Row *discover);
extern const text *gate_status(const Row *old_job, const Row *new_job);

/* For a sweep: the names to look at, and a Subxact for each. */
extern bool sweep_capture(void *name);
extern List *captures_to_sweep(void);

/*
 * The rest is for this folder's own files.
 */

#define MSG_ROOT_MOVED "The root has moved, so its old binding %s is replaced."

/* What the operator's lists say of an image. */
typedef struct Connector
{
	const char *image; /* without its tag and digest */
	bool is_listed;
	bool is_file_source;
	const char *filter; /* the jsonpath of hand-written resources, if it has one */
} Connector;

/* A capture's model, with what tells which of its bindings are hand-written. */
typedef struct Capture
{
	const char *name;
	Connector connector;
	TaskModel *model;
	List *roots; /* of a file source: those of its streams that a discover returned */
} Capture;

/* hand_written.c */
extern Connector find_connector(const text *spec);
extern List *listed_captures(const char *prefix);
extern Capture read_capture(const char *name, Connector connector, const text *spec);
extern List *hand_written_bindings(const Capture *capture);
extern List *filter_bindings(Connector connector, const List *bindings);
extern char *config_digest(const Capture *capture);
extern void find_roots(Capture *capture, FlowId draft_id, const List *inherited);
extern void find_live_roots(Capture *capture, const LiveSpec *live);
extern void add_returned_roots(Capture *capture, const TaskModel *merged);
extern void remember_discover(const Capture *merged, FlowId draft_id, const List *roots);
extern bool history_is_auto_discover(const HistoryRow *row);
extern char *describe_bindings(const List *bindings);
extern char *describe_rescue(const Rescue *rescue, Connector connector);

/* gate.c */
extern void gate_commit(const Write *write, Connector connector, const Cause *cause,
						bool is_auto_discover);

#endif
