/*
 * keep.h
 *		Keep: takes back what an auto-discover did to hand-written bindings.
 */
#ifndef FLOWRULES_DISCOVER_KEEP_H
#define FLOWRULES_DISCOVER_KEEP_H

#include "db/connectors.h"
#include "db/events.h"
#include "db/live_specs.h"
#include "db/settings.h"

extern void keep_hand_written(const Write *write, const List *writes, Connector connector,
							  RuleMode mode);

#endif
