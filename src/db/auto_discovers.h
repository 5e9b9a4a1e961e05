/*
 * auto_discovers.h
 *		What the host has of a capture's auto-discovers: its controller, its history and its edges.
 */
#ifndef FLOWRULES_DB_AUTO_DISCOVERS_H
#define FLOWRULES_DB_AUTO_DISCOVERS_H

#include "db/live_specs.h"

/* How the detail of an auto-discover's history row begins. */
#define AUTO_DISCOVER_DETAIL "auto-discover changes ("

extern const text *host_job_status(const Row *job);
extern const text *host_capture_status(const LiveSpec *capture);
extern bool host_lock_capture_status(const LiveSpec *capture, LockWait wait);
extern void host_set_capture_status(const LiveSpec *capture, const text *status);
extern bool host_run_was_overtaken(const LiveSpec *capture, FlowId pub_id);
extern List *host_failing_around_capture(const LiveSpec *capture);
extern List *host_models_during_discover(const LiveSpec *capture, const char *ended_at);
extern FlowId host_last_auto_discover(const LiveSpec *capture, const char *unless);
extern void host_restore_targets(const LiveSpec *before);

#endif
