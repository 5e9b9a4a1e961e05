/*
 * past.h
 *		What can be told of discovers that flowrules did not see.
 */
#ifndef FLOWRULES_DISCOVER_PAST_H
#define FLOWRULES_DISCOVER_PAST_H

#include "db/history.h"
#include "discover/findings.h"

extern bool history_is_auto_discover(const HistoryRow *row);
extern void recall_former_bindings(Capture *capture);
extern void recall_past_discovers(Capture *capture, const LiveSpec *live);

#endif
