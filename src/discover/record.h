/*
 * record.h
 *		Carrying a capture's findings from one model to the next.
 */
#ifndef FLOWRULES_DISCOVER_RECORD_H
#define FLOWRULES_DISCOVER_RECORD_H

#include "db/live_specs.h"
#include "discover/findings.h"

extern Capture read_live_capture(const LiveSpec *live, Connector connector);
extern Capture read_next_capture(const Capture *earlier, const text *spec, FlowId draft_id);
extern bool findings_have_changed(const Capture *capture);
extern void save_live_findings(const Capture *capture, const Capture *earlier);
extern void save_draft_findings(const Capture *capture, FlowId draft_id);

#endif
