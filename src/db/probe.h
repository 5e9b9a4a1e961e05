/*
 * probe.h
 *		What every commit asks, answered straight from an index.
 */
#ifndef FLOWRULES_PROBE_H
#define FLOWRULES_PROBE_H

#include "db/query.h"

typedef enum RecordKind
{
	OF_PAUSE,
	OF_SPEC_HOLDS, /* open, or closed by a policy that still stands */
	OF_SPEC_BEHIND,
	OF_COLLECTION_OPEN_HOLDS,
	OF_COLLECTION_RESET,
	OF_DRAFT_LIFTS,
	OF_DRAFT_EDITS,
	OF_DRAFT_SUBMISSIONS,
	OF_IMAGE_SHIPPED,
	OF_IMAGE_CHANGED
} RecordKind;

extern bool state_has_record(RecordKind kind, Arg value);
extern bool host_probe_draft_spec(FlowId draft_id, const char *name, const text **spec);

#endif
