/*
 * discover.h
 *		The rules that keep hand-written bindings through a discover, as others call them.
 *
 * A discover drops every binding that the connector did not return.  Gate stops a capture's
 * auto-discovers while that would lose something, Keep takes back one that commits all the same,
 * and Review mends the draft that an interactive discover leaves.  findings.c says which bindings
 * they protect.
 */
#ifndef FLOWRULES_DISCOVER_H
#define FLOWRULES_DISCOVER_H

#include "db/drafts.h"
#include "db/publications.h"

extern void keep_commit(const List *writes, const FlowPublication *publication);
extern void review_discover(const Row *discover);
extern const text *gate_status(const Row *old_job, const Row *new_job);

/* For a sweep: the names to look at, and a Subxact for each. */
extern List *captures_to_sweep(void);
extern bool sweep_capture(void *name);

#endif
